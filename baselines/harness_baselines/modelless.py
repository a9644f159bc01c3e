"""Systems with no model: the floors, and the rule-based translator."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from harness.core import Candidates, Plan, Prediction, StageContext
from harness.support.files import file_digest, source_digest
from harness_baselines import floors
from harness_baselines.retrieval import Index
from harness_baselines.settings import Beam, Settings
from harness_baselines.system import Setup


class RetrievalSettings(Settings):
    beam: Beam = 1
    """Candidates kept, nearest first"""


def constant(setup: Setup[Any]) -> Plan:
    return _floor(setup, floors.constant)


def name(setup: Setup[Any]) -> Plan:
    return _floor(setup, floors.name)


def copy(setup: Setup[Any]) -> Plan:
    return _floor(setup, floors.copy)


def retrieval(setup: Setup[RetrievalSettings]) -> Plan:
    """The summary of the most similar training function."""
    train = setup.corpus.solved(setup.task, "train")
    index = Index(train.examples)

    def answer(source: str) -> Candidates:
        return [example.reference for example in index.nearest(source, setup.settings.beam)] or [""]

    return _plan(answer, setup.identity | {"retrieval": train.fingerprint}, floors.FLOOR)


def rules(setup: Setup[Any]) -> Plan:
    from harness_baselines import rules

    return _plan(
        lambda source: [rules.translate(source)],
        {"rules": source_digest(Path(rules.__file__).parent)},
    )


def _floor(setup: Setup[Any], floor: Callable[..., str]) -> Plan:
    identity = setup.identity | {floor.__name__: file_digest(Path(floors.__file__))}
    return _plan(lambda source: [floor(setup.task, source)], identity, floors.FLOOR)


def _plan(answer: Callable[[str], Candidates], identity: dict[str, Any], *notes: str) -> Plan:
    def predict(context: StageContext, sources: Sequence[str]) -> Iterator[tuple[int, Prediction]]:
        return enumerate(Prediction(answer(source)) for source in sources)

    return Plan(None, predict, identity, notes=notes, on_device=False, reads_tokens=True)
