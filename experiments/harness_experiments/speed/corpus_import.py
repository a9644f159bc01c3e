"""`harness data import`, decontamination included, on generated BigQuery exports."""

import gzip
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.languages.forms import as_plain
from harness_experiments.speed import data
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import command
from harness_experiments.speed.report import Line, growth
from harness_tasks.corpora.standalone import standalone_functions

A_FILE = 10


def corpus_import(bench: Bench) -> Iterator[Line]:
    real, usual, sides = list(real_functions(bench)), bench.size(10_000, 100), []
    for count in (usual, 10 * usual):
        cache = bench.folder()
        write_export(export := cache / "export.json.gz", real, count)
        sides.append(command("data", "import", export, "--cache-dir", cache, "--data-dir", bench.data_dir))
        counts = json.loads((cache / "corpora/export/corpus.json").read_text())["counts"]
        note = growth(*sides) if count > usual else ""
        stored = sum(own["stored"] for own in counts.values())
        yield Line(f"Importing {count:,} functions, of which {stored:,} are stored", sides[-1], note=note)


def real_functions(bench: Bench) -> Iterator[tuple[str, list[str]]]:
    for language in ("java", "python"):
        lines = data.functions(bench, language)[: bench.size(None, 100)]
        short = [as_plain(language, line) for line in lines if line.count(" ") < 256]
        yield language, [code for code in short if len(standalone_functions(language, code) or []) == 1]


def write_export(path: Path, real: Any, count: int) -> None:
    """Real functions, each made distinct by a number in its name."""
    rng = random.Random(0)
    with gzip.open(path, "wt", compresslevel=1) as file:
        for first in range(0, count, A_FILE):
            language, functions = real[first // A_FILE % 2]
            text = "\n".join(rng.choice(functions).replace("(", f"_{n}(", 1) for n in range(first, first + A_FILE))
            row = (
                {"path": "A.java", "content": f"class A {{\n{text}\n}}"}
                if language == "java"
                else {"path": "a.py", "content": text}
            )
            print(json.dumps(row), file=file)
