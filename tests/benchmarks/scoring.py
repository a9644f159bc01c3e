"""Times smoothed BLEU on a predictions file beside the plain definition, and the commands that do not train."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

import harness
from harness.metrics.smoothed_bleu import sentence_score
from harness.predictions import read_entries
from tests import reference


def best_of_five(name, job):
    seconds = []
    for _ in range(5):
        began = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - began)
    print(f"{name:24}{min(seconds):7.3f} s  {result or ''}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("references", type=Path)
    parser.add_argument("--task", default="python-summ")
    options = parser.parse_args()
    guesses, golds = (dict(read_entries(path)) for path in (options.predictions, options.references))
    pairs = [(guesses[id][0], gold) for id, (gold,) in golds.items()]
    print(f"{len(pairs):,} rows")
    best_of_five("plain definition", lambda: 100 * fmean(reference.smoothed_bleu(*pair) for pair in pairs))
    best_of_five("smoothed_bleu", lambda: 100 * fmean(sentence_score(*pair) for pair in pairs))
    with tempfile.TemporaryDirectory() as runs:
        data = {"references": options.references, "runs_dir": runs}
        best_of_five("harness.score()", lambda: harness.score(options.predictions, options.task, **data).scores)
        score = ["score", options.predictions, "--task", options.task, "--references", options.references]
        for arguments in ([*score, "--runs-dir", runs], ["leaderboard", "--runs-dir", runs], ["list"], ["--help"]):
            line = [sys.executable, "-m", "harness", *arguments]
            best_of_five(
                f"harness {arguments[0]}", lambda line=line: subprocess.run(line, capture_output=True).returncode
            )


if __name__ == "__main__":
    main()
