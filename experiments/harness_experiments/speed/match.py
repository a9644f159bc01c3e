"""The match metrics, in process."""

import math
import runpy
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from harness.core import ExecutionOptions, Split
from harness.metrics import METRICS
from harness.metrics.smoothed_bleu import sentence_score
from harness.metrics.submission import Submission
from harness.predictions import read_outputs
from harness.support.files import read_lines
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, fastest, isolated, timed
from harness_experiments.speed.report import Line, Target
from harness_tasks.catalog import TASKS


def smoothed_bleu(bench: Bench) -> Iterator[Line]:
    files = bench.summaries(bench.size("python", "ruby"))
    own = isolated(mean_score, files, sentence_score)
    if bench.evaluator:
        against, stock = "the official script", isolated(official_score, files, bench.evaluator)
    else:
        against, stock = "the plain definition", isolated(plain_score, files)
    note = f"{own.result:.6f}" + ". The targets are against the official script: see --evaluator" * (
        not bench.evaluator
    )
    work = f"Smoothed BLEU, {len(files[0].read_bytes().splitlines()):,} rows"
    yield Line(work, own, against, stock, math.isclose(own.result, stock.result), Target(3, 10), note)


def mean_score(files: Sequence[Any], score: Callable[..., Any]) -> Measurement:
    guesses, golds = ({each.id: each.candidates for each in read_outputs(path).entries} for path in files)
    pairs = [(guesses[id][0], gold) for id, (gold,) in golds.items()]
    return fastest(timed(lambda: 100 * fmean(score(*pair) for pair in pairs)) for _ in range(3))


def plain_score(files: Sequence[Any]) -> Measurement:
    from harness_experiments import reference

    return mean_score(files, reference.smoothed_bleu)


def official_score(files: Sequence[Any], path: Path) -> Measurement:
    script, lines = runpy.run_path(str(path)), list(read_lines(files[0]))
    return timed(lambda: script["bleuFromMaps"](*script["computeMaps"](lines, files[1]))[0])


def codebleu(bench: Bench) -> Iterator[Line]:
    """The predictions are the references, each given for the next problem. Both sides start cold, with tokens."""
    for name in ("java-to-python", "python-to-java", "java-to-cpp"):
        task = TASKS[name]
        split = bench.split(name).as_stored()
        # Without its tests, which cannot be sent to another process.
        split = Split(split.language, split.name, split.examples[: bench.size(None, 30)], split.origin, False)
        references = [example.reference for example in split.examples]
        submission = Submission(
            task, split, [[text] for text in references[1:] + references[:1]], ExecutionOptions(bench.scratch)
        )
        assert submission.token_pairs
        own, stock = (
            fastest(isolated(side, submission) for _ in range(bench.size(2, 1))) for side in (our_parts, stock_parts)
        )
        # The package's data flow changes with the hash seed.
        gaps = [abs(ours - theirs) for ours, theirs in zip(own.result, stock.result, strict=True)]
        same, note = max(gaps[:3]) < 1e-6 and gaps[3] < 2, f"{fmean(own.result):.2f} against {fmean(stock.result):.2f}"
        work = f"CodeBLEU, {len(references)} pairs of {task.target}"
        yield Line(work, own, "`calc_codebleu`", stock, same, Target(2, 4), note)


def our_parts(submission: Submission) -> Measurement:
    metric = METRICS["codebleu"]
    return timed(lambda: list(metric.parts(metric.measure(submission)).values()))


def stock_parts(submission: Submission) -> Measurement:
    def parts() -> list[float]:
        from codebleu import calc_codebleu

        guesses, golds = ([" ".join(tokens) for tokens in side] for side in zip(*submission.token_pairs, strict=True))
        _, *scores = calc_codebleu(golds, guesses, submission.target).values()
        return [100 * score for score in scores]

    return timed(parts)
