"""Chooses the floors' templates, for each language, on the valid split."""

import argparse
import tempfile
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

from harness.api.folders import data_source
from harness.cache.stages import StageCache
from harness.metrics.smoothed_bleu import sentence_score
from harness_baselines.floors import from_name
from harness_tasks.benchmarks.codexglue import Summaries
from harness_tasks.sources import LANGUAGES

ENDINGS = ["", " .", " of the object .", " for the given value .", " to the list ."]
CONSTANTS = [
    opening + ending
    for opening, ending in product(
        ["Returns the value", "Get the name", "Create a new instance", "Returns a list of all"], ENDINGS
    )
]
NAMES = [
    opening + ending
    for opening, ending in product(
        [
            "{words}",
            "Returns the {words}",
            "{first} the {rest}",
            "{first}s the {rest}",
            "{first} a {rest}",
            "{name} returns the {rest}",
            "{name} {first}s a {rest}",
        ],
        ENDINGS,
    )
]


def best(templates: Sequence[str], examples: Sequence[Any]) -> tuple[str, float]:
    scores = {
        template: 100 * fmean(sentence_score(from_name(template, each.source), each.reference) for each in examples)
        for template in templates
    }
    return max(scores.items(), key=lambda each: each[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir")
    with tempfile.TemporaryDirectory() as scratch:
        data = Summaries(data_source(parser.parse_args().data_dir), StageCache(Path(scratch)))
        for language in LANGUAGES:
            examples = data.valid(language).examples
            print(language, len(examples), best(CONSTANTS, examples), best(NAMES, examples))


if __name__ == "__main__":
    main()
