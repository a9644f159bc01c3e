"""AdvFusion (Saberi et al., 2023), and the AdapterFusion (Pfeiffer et al., 2021) that it improves on.

A fusion attends to one frozen adapter for each programming language. Left to itself, it attends almost only to the
input's own. AdvFusion first trains it without that adapter, so that it learns what the other languages have to offer.
"""

from typing import Literal

from pydantic import PositiveInt

from harness.core import Plan, Stage
from harness_baselines.settings import Rate
from harness_baselines.summarizers.planner import SummarizerPlanner
from harness_baselines.summarizers.recipes import Muting
from harness_baselines.summarizers.settings import AdapterSettings, MultilingualSettings
from harness_baselines.system import Setup


class FusionSettings(AdapterSettings, MultilingualSettings):
    mlm_steps: PositiveInt = 20_000
    """Steps of each language adapter"""
    mlm_learning_rate: Rate = 1e-4
    """Their peak rate"""
    mask_rate: Rate = 0.15
    """Share of tokens that they predict"""
    multilingual_steps: PositiveInt = 20_000
    """Steps of the fusion's phase on all languages"""


class AdvFusionSettings(FusionSettings):
    mute: Literal["drop", "zero"] = "drop"
    """drop an adapter from the softmax, or zero its weights"""
    muted: Literal["own", "target"] = "own"
    """Each example's own adapter, or always the target's"""


def advfusion(setup: Setup[AdvFusionSettings]) -> Plan:
    # The paper's equations 5 and 7 drop each example's own adapter, so one adversarial phase serves every target.
    # The authors' code zeroes the target's adapter instead: mute=zero and muted=target.
    adapter = setup.task.language if setup.settings.muted == "target" else None
    return fusion(setup, Muting(setup.settings.mute, adapter))


def fusion(setup: Setup[FusionSettings], muting: Muting | None = None) -> Plan:
    planner = SummarizerPlanner(setup)
    # 1. In the frozen backbone, one adapter learns each language.
    adapters = [_language_adapter(planner, language) for language in planner.languages]
    # 2. With those frozen too, the fusion learns to summarize all languages. Only AdvFusion mutes an adapter.
    multilingual = planner.fine_tune(
        "adversarial phase" if muting else "multilingual phase",
        start=adapters,
        trains="fusion",
        languages=planner.languages,
        muting=muting,
        schedule=planner.schedule("multilingual_"),
        keep="last",
    )
    # 3. With every adapter active, it learns the target language.
    model = planner.fine_tune(
        f"fine-tuning phase {planner.target}",
        start=[multilingual],
        trains="fusion",
        languages=[planner.target],
        keep="best",
    )
    return planner.summarize_with(model)


def _language_adapter(planner: SummarizerPlanner[FusionSettings], language: str) -> Stage:
    """It learns as its backbone was pretrained: by restoring masked tokens, or by predicting the next one."""
    name, schedule = f"language adapter {language}", planner.schedule("mlm_")
    if planner.backbone.decoder_only:
        return planner.fine_tune(
            name, trains="adapter", languages=[language], schedule=schedule, keep="last", adapter_name=language
        )
    return planner.masked_language_modelling(name, language, schedule)
