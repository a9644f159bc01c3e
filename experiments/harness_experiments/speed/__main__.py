"""Times the harness beside the stock tools, and checks that both give the same result.

It exits with 1 if a row fails or its results differ. A missed target is only shown: that depends on the machine.
"""

import argparse
import json
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from harness.support.text import one_line
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.report import HEADER, Line

# Each row is a generator of lines: its module, its name and its arguments.
GROUPS: dict[str, dict[str, tuple[str, ...]]] = {
    "models": {
        "mlm-adapter": ("training", "step", "mlm-adapter"),
        "task-adapter": ("training", "step", "task-adapter"),
        "fusion": ("training", "step", "fusion"),
        "advfusion": ("training", "step", "advfusion"),
        "full": ("training", "step", "full"),
        "sumgen": ("training", "step", "sumgen"),
        "back-translation": ("training", "step", "back-translation"),
        "llama-adapter": ("decoder_only", "step", "task-adapter"),
        "llama-fusion": ("decoder_only", "step", "fusion"),
        "llama-decoding": ("decoder_only", "decoding"),
        "beam": ("decoding", "beam"),
        "validation": ("decoding", "validation"),
        "checkpoint": ("checkpoint", "write"),
        "compilation": ("gpu", "compilation"),
        "gpu-parity": ("gpu", "parity"),
        "gpu-graphs": ("gpu", "graphs"),
        "gpu-fp16": ("gpu", "fp16"),
        "projection": ("gpu", "projection"),
    },
    "metrics": {
        "smoothed-bleu": ("match", "smoothed_bleu"),
        "codebleu": ("match", "codebleu"),
        "ca-python": ("execution", "ca", "java-to-python"),
        "ca-cpp": ("execution", "ca", "java-to-cpp"),
        "ca-java": ("execution", "ca", "python-to-java"),
        "ca-go": ("humaneval", "ca", "go"),
        "ca-rust": ("humaneval", "ca", "rust"),
        "ca-javascript": ("humaneval", "ca", "javascript"),
    },
    "commands": {
        "start-up": ("commands", "start_up"),
        "score": ("commands", "score"),
        "tiny-run": ("commands", "tiny_run"),
        "leaderboard": ("leaderboard", "table"),
        "site": ("leaderboard", "site"),
        "import": ("corpus_import", "corpus_import"),
        "loading": ("loading", "loading"),
    },
}
ROWS = {name: row for rows in GROUPS.values() for name, row in rows.items()}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m harness_experiments.speed",
        description=__doc__,
        epilog=" ".join(f"{group}: {', '.join(rows)}." for group, rows in GROUPS.items()),
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help="A row or a group of them. By default, all")
    parser.add_argument("--quick", action="store_true", help="Shrunken models and few rows: tries the benchmarks out")
    parser.add_argument("--output", type=Path, default="runs/benchmarks.jsonl", help="Each line is appended to it")
    parser.add_argument("--data-dir", type=Path, default=os.environ.get("HARNESS_DATA_DIR"))
    parser.add_argument("--tokenizer", default="distilbert/distilroberta-base", help="CodeBERT has RoBERTa's tokens")
    parser.add_argument("--evaluator", type=Path, help="CodeXGLUE's code-to-text evaluator.py, for smoothed-bleu")
    options = parser.parse_args()
    options.rows = [row for name in options.rows or ROWS for row in GROUPS.get(name, [name])]
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"There is no row {unknown[0]}. Choose from: {', '.join([*GROUPS, *ROWS])}.")
    if not options.data_dir or not options.data_dir.is_dir():
        parser.error("Give the folder of the real data in --data-dir or HARNESS_DATA_DIR.")
    return options


def lines(name: str, options: Any) -> Iterator[Line]:
    module, function, *rest = ROWS[name]
    try:
        with tempfile.TemporaryDirectory(prefix="harness-benchmark-") as scratch:
            bench = Bench(
                options.quick, options.data_dir.resolve(), options.tokenizer, options.evaluator, Path(scratch)
            )
            yield from getattr(import_module(f"harness_experiments.speed.{module}"), function)(bench, *rest)
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        yield Line("", error=f"{type(error).__name__}: {one_line(error)[-200:]}")


def main() -> None:
    options, faults = arguments(), []
    options.output.parent.mkdir(parents=True, exist_ok=True)
    facts = {"started": time.strftime("%FT%T%z"), "quick": options.quick, "cores": len(os.sched_getaffinity(0))}
    print(HEADER, flush=True)
    for name in options.rows:
        began = time.monotonic()
        for line in lines(name, options):
            print(line.markdown(name, judged=not options.quick), flush=True)
            with options.output.open("a") as file:
                print(json.dumps({"row": name, **line.record(), **facts}), file=file)
            if line.error or line.same is False:
                faults.append(name)
        if not sys.stdout.isatty():  # On a terminal it would break up the table.
            print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
    if faults:
        sys.exit(f"Failed, or gave different results: {', '.join(dict.fromkeys(faults))}")


if __name__ == "__main__":
    main()
