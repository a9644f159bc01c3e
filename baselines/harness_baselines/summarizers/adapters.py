"""A task adapter (Houlsby et al., 2019) and LoRA (Hu et al., 2022): a few new weights in a frozen backbone."""

from pydantic import PositiveInt

from harness.core import Plan
from harness_baselines.recipes import LowRank, from_settings
from harness_baselines.summarizers.planner import SummarizerPlanner
from harness_baselines.summarizers.settings import (
    AdapterSettings,
    FrozenBackboneSettings,
)
from harness_baselines.system import Setup

_PRESET_CHANGES = FrozenBackboneSettings.PRESET_CHANGES | {
    # As many steps as the fusion's two phases have together.
    "small": FrozenBackboneSettings.PRESET_CHANGES["small"] | {"steps": 220, "learning_rate": 4e-3}
}


class TaskAdapterSettings(AdapterSettings):
    PRESET_CHANGES = _PRESET_CHANGES


class LoraSettings(FrozenBackboneSettings):
    PRESET_CHANGES = _PRESET_CHANGES

    rank: PositiveInt = 8
    """Rank of the updates to the queries and the values"""
    alpha: PositiveInt = 16
    """They are scaled by alpha / rank"""


def task_adapter(setup: Setup[TaskAdapterSettings]) -> Plan:
    planner, target = SummarizerPlanner(setup), setup.task.language
    model = planner.fine_tune(f"task adapter {target}", trains="adapter", languages=[target], keep="best")
    return planner.summarize_with(model)


def lora(setup: Setup[LoraSettings]) -> Plan:
    planner, target = SummarizerPlanner(setup), setup.task.language
    low_rank = from_settings(LowRank, setup.settings)
    model = planner.fine_tune(f"LoRA {target}", trains="lora", low_rank=low_rank, languages=[target], keep="best")
    return planner.summarize_with(model)
