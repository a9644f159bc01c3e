"""What all translators plan with: the route through the languages, the cost of training, and decoding."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.core import Plan, Prediction, Stage, Task
from harness_baselines.backbones.stage import Backbone
from harness_baselines.recipes import decoding_plan
from harness_baselines.training.schedule import Schedule
from harness_baselines.translators.recipes import ENGLISH, Translating

_TYPICAL_TOKENS = 100


def translating(recipe: Translating, backbone: Stage | Path, model: Stage | Path) -> Plan:
    def predict(sources: Sequence[str], backbone: Path, model: Path) -> Iterator[tuple[int, Prediction]]:
        from harness_baselines.translators.stages import translating

        return translating.predict(sources, recipe, backbone, model)

    return decoding_plan(predict, recipe, backbone, model)


def operations(backbone: Backbone, schedule: Schedule) -> float:
    """Estimates the floating-point operations of training on pairs of functions."""
    config, tokens = backbone.config, _TYPICAL_TOKENS * schedule.batch_size * schedule.steps
    if backbone.decoder_only:  # Both functions pass through all layers, whose weights need no gradient.
        width = config["hidden_size"]
        return 8 * tokens * config["num_hidden_layers"] * width * (3 * width + 3 * config["intermediate_size"])
    return 6 * tokens * config["d_model"] * (config["vocab_size"] + 28 * config["d_model"] * config["decoder_layers"])


def route(task: Task, through_summary: bool) -> tuple[str, ...]:
    assert task.target
    return (task.language, ENGLISH, task.target) if through_summary else (task.language, task.target)
