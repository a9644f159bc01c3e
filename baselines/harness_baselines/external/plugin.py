"""A user's function from a batch of sources to their predictions."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from pydantic import PositiveInt, create_model

from harness.core import HarnessError, Plan, Prediction, StageContext
from harness.predictions import entry
from harness.predictions.replies.summary import summaries_in
from harness.support.parallel import batched
from harness.support.plugins import Plugin, plugin_errors
from harness.support.redaction import scrubber
from harness_baselines.settings import Settings
from harness_baselines.system import Setup

_GIVEN = ("task", "seed", "train")


class PluginSettings(Settings):
    NO_EFFECT: ClassVar[set[str]] = {"batch_size"}

    batch_size: PositiveInt = 32
    """Sources for one call"""
    sampled: bool = False
    """Its lists of candidates are samples, for pass@k, rather than ranked"""


def settings_of(plugin: Plugin) -> type[PluginSettings]:
    """Returns a class of settings, with one for each of the function's further parameters that has a default."""
    fields: dict[str, Any] = {}
    for name, parameter in list(plugin.parameters.items())[1:]:
        if name not in _GIVEN and parameter.default is not parameter.empty:
            fields[name] = Any if parameter.default is None else type(parameter.default), parameter.default
    with plugin_errors(plugin.name):
        return create_model("Settings", __base__=PluginSettings, **fields)


def plan(plugin: Plugin, setup: Setup[PluginSettings]) -> Plan:
    task, identity = setup.task, setup.identity | {"plug-in": [plugin.name, plugin.version]}
    offered: dict[str, Any] = {"task": task, "seed": setup.seed, **dict(setup.settings)}
    if "train" in plugin.parameters:
        train = setup.corpus.solved(task, "train")
        offered["train"], identity["train"] = train.examples, train.fingerprint
    arguments = {name: value for name, value in offered.items() if name in plugin.parameters}

    def predict(context: StageContext, sources: Sequence[str]) -> Iterator[tuple[int, Prediction]]:
        for rows in batched(range(len(sources)), setup.settings.batch_size):
            texts = [sources[row] for row in rows]
            with plugin_errors(plugin.name, scrubber(plugin.name, dict(setup.settings))):
                answers = plugin.function(texts, **arguments)
                answers = [] if isinstance(answers, str) else list(answers)
            if len(answers) != len(rows):
                raise HarnessError(
                    f"{plugin.name} must give a list with one prediction for each of its {len(rows)} sources."
                )
            for row, answer in zip(rows, answers, strict=True):
                replies = entry(None, answer, plugin.name).candidates or [""]
                yield row, Prediction(replies) if task.target else summaries_in(replies)

    return Plan(None, predict, identity, sampled=setup.settings.sampled, opaque=True)
