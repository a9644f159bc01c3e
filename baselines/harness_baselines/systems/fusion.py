"""AdapterFusion (Pfeiffer et al., 2021) over one frozen adapter for each programming language."""

from harness.core import Stage
from harness_baselines.lab import Lab
from harness_baselines.recipes import Muting
from harness_baselines.settings import FusionSettings


def fusion(lab: Lab[FusionSettings], target: str, muting: Muting | None = None) -> Stage:
    languages = lab.settings.languages
    adapters = [lab.language_adapter(language) for language in languages]
    multilingual = lab.fine_tune(
        "adversarial phase" if muting else "multilingual phase",
        start=adapters,
        trains="fusion",
        languages=languages,
        muting=muting,
        steps=lab.settings.multilingual_steps,
        keep="last",
    )
    return lab.fine_tune(
        f"fine-tuning phase {target}",
        start=[multilingual],
        trains="fusion",
        languages=[target],
        steps=lab.settings.steps,
        keep="best",
    )
