"""A user's function from a batch of sources to their predictions."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import create_model

from harness.core import HarnessError, Plan, Prediction, Workspace
from harness.languages import as_plain
from harness.parallel import batched
from harness.plugins import Plugin, blamed
from harness.predictions import entry
from harness.predictions.replies.summary import summaries_in
from harness.redaction import scrubber
from harness_baselines.configured import Job
from harness_baselines.settings.external import PluginSettings

_GIVEN = ("task", "seed", "train")


def settings_of(plugin: Plugin) -> type[PluginSettings]:
    """Each of the function's further parameters that has a default is a setting of that default's type."""
    fields: dict[str, Any] = {}
    for name, parameter in list(plugin.parameters.items())[1:]:
        if name not in _GIVEN and parameter.default is not parameter.empty:
            fields[name] = Any if parameter.default is None else type(parameter.default), parameter.default
    with blamed(plugin.name):
        return create_model("Settings", __base__=PluginSettings, **fields)


def plan(plugin: Plugin, job: Job[PluginSettings]) -> Plan:
    task, identity = job.task, job.identity | {"plug-in": [plugin.name, plugin.version]}
    offered: dict[str, Any] = {"task": task, "seed": job.seed, **dict(job.settings)}
    if "train" in plugin.parameters:
        train = job.corpus.solved(task, "train")
        offered["train"], identity["train"] = train.examples, train.fingerprint
    arguments = {name: value for name, value in offered.items() if name in plugin.parameters}

    def predict(work: Workspace, sources: Sequence[str]) -> Iterator[tuple[int, Prediction]]:
        for rows in batched(range(len(sources)), job.settings.batch_size):
            texts = [as_plain(task.language, sources[row]) if task.target else sources[row] for row in rows]
            with blamed(plugin.name, scrubber(plugin.name, dict(job.settings))):
                answers = plugin.function(texts, **arguments)
                answers = [] if isinstance(answers, str) else list(answers)
            if len(answers) != len(rows):
                raise HarnessError(
                    f"{plugin.name} must give a list with one prediction for each of its {len(rows)} sources."
                )
            for row, answer in zip(rows, answers, strict=True):
                replies = entry(None, answer, plugin.name).candidates or [""]
                yield row, Prediction(replies) if task.target else summaries_in(replies)

    return Plan(None, predict, identity, sampled=job.settings.sampled, opaque=True)
