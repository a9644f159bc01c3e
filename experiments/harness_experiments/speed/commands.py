"""Whole commands, from the start of the interpreter."""

import json
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import harness
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, command, fastest, isolated, timed
from harness_experiments.speed.report import Line, Target, growth


def start_up(bench: Bench) -> Iterator[Line]:
    runs = bench.folder()
    predictions, references = bench.summaries("ruby")
    harness.score(predictions, "ruby-summ", references=references, runs_dir=runs, cache_dir=bench.folder())
    for name, *rest in (["--help"], ["list"], ["leaderboard", "--runs-dir", runs]):
        own = fastest(command(name, *rest) for _ in range(bench.size(7, 1)))
        yield Line(f"`harness {name}`", own, target=Target(0.5, 0.2, " s"))


def score(bench: Bench) -> Iterator[Line]:
    """With 1,000 resamples and the floors, into an empty folder of runs."""
    usual, earlier = bench.size(14_918, 300), dict[str, Measurement]()
    for rows in (100, usual, 10 * usual):
        files, repeats = repeated(bench, rows), range(bench.size(3 if rows <= usual else 1, 1))
        sides = {
            "`harness score`": fastest(by_command(bench, *files) for _ in repeats),
            "`harness.score()`, imported": fastest(isolated(by_api, bench, *files) for _ in repeats),
        }
        same = len({side.result for side in sides.values()}) == 1
        for name, side in sides.items():
            note = growth(earlier[name], side) if rows > usual else f"{side.result:.6f}"
            yield Line(f"{name}, {rows:,} summaries", side, same=same, note=note)
        earlier = sides


def repeated(bench: Bench, rows: int) -> list[Path]:
    folder, files = bench.folder(), bench.summaries("python")
    for path in files:
        texts = [line.partition(b"\t")[2] for line in path.read_bytes().splitlines()]
        lines = (b"%d\t%s\n" % each for each in enumerate(islice(cycle(texts), rows)))
        (folder / path.name).write_bytes(b"".join(lines))
    return [folder / path.name for path in files]


def by_command(bench: Bench, predictions: Path, references: Path) -> Measurement:
    folders = "--runs-dir", bench.folder(), "--cache-dir", bench.folder()
    side = command("score", predictions, "--task", "python-summ", "--references", references, "--json", *folders)
    side.result = json.loads(side.result)["scores"]["smoothed_bleu"]
    return side


def by_api(bench: Bench, predictions: Path, references: Path) -> Measurement:
    score = harness.score  # Its import is not timed.
    folders: dict[str, Any] = {"runs_dir": bench.folder(), "cache_dir": bench.folder()}
    return timed(lambda: score(predictions, "python-summ", references=references, **folders).scores["smoothed_bleu"])


def tiny_run(bench: Bench) -> Iterator[Line]:
    line: list[Any] = ["run", "--system", "advfusion", "--task", "ruby-summ", "--preset", "tiny", "--json"]
    line += ["--data-dir", bench.data_dir, "--runs-dir", bench.folder(), "--cache-dir", bench.folder()]
    if bench.quick:
        settings = "steps=12", "multilingual_steps=12", "mlm_steps=12", "valid_examples=4", "languages=ruby,php"
        line += ["--limit", 20, *(f"--set={setting}" for setting in settings)]
    cold, cached = command(*line), command(*line)
    first, second = (json.loads(side.result)["scores"] for side in (cold, cached))
    yield Line("`harness run` of `advfusion`, `tiny`", cold, note=f"Smoothed BLEU {first['smoothed_bleu']:.2f}")
    yield Line("The same again, all cached", cached, same=first == second)
