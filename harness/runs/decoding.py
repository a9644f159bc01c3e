"""The stage that asks a system for its predictions. Each is stored as it arrives, so none is ever made twice."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harness.core import Plan, Prediction, Split, Stage, StageContext, Task, fingerprint
from harness.languages.forms import as_tokenized
from harness.support.terminal import progress


def decoding_stage(plan: Plan, task: Task, split: Split, name: str) -> Stage:
    stored = sources = [split.stored(example).source for example in split.examples]
    if task.target and not plan.reads_tokens:
        sources = [example.source for example in split.examples]
    elif task.target and not split.tokenized:
        sources = [as_tokenized(task.language, source) for source in stored]

    def predict(context: StageContext, rows: Sequence[int]) -> Iterator[tuple[int, Prediction]]:
        return plan.predict(context, [sources[row] for row in rows])

    settings = {"decoding": plan.decoding, "sources": fingerprint(stored)}
    stage = predicting_stage(f"decode {name}", len(sources), predict)
    return replace(stage, settings=settings, parents=(plan.model,) if plan.model else (), on_device=plan.on_device)


def predicting_stage(
    name: str, count: int, predict: Callable[[StageContext, Sequence[int]], Iterator[tuple[int, Prediction]]]
) -> Stage:
    """`predict` gets the rows that have no prediction yet, and yields each one's place among them."""

    def decode(context: StageContext) -> None:
        finished = context.processes.broadcast(set(_stored(context.folder)))
        waiting = context.processes.shard([row for row in range(count) if row not in finished])
        with (
            (context.folder / f"predictions.{context.processes.rank}.jsonl").open("ab") as file,
            progress(context.name, len(finished) + len(waiting), len(finished)) as update,
        ):
            for done, (index, prediction) in enumerate(predict(context, waiting) if waiting else [], len(finished) + 1):
                file.write(b"\n" + json.dumps([waiting[index], *prediction]).encode())
                file.flush()
                update(done)

    return Stage(name, {}, decode)


def decoded(folder: Path) -> list[Prediction]:
    return [prediction for _, prediction in sorted(_stored(folder).items())]


def _stored(folder: Path) -> dict[int, Prediction]:
    predictions = {}
    for line in (line for path in folder.glob("predictions.*.jsonl") for line in path.read_bytes().splitlines()):
        with suppress(ValueError):  # A line that a kill cut short.
            row, *rest = json.loads(line)
            predictions[row] = Prediction(*rest)
    return predictions
