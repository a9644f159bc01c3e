"""Full fine-tuning, on one language or on all of them pooled."""

from harness.core import Stage
from harness_baselines.lab import Lab
from harness_baselines.settings import MultilingualSettings, Settings


def codebert(lab: Lab[Settings], target: str) -> Stage:
    steps = lab.settings.steps
    return lab.fine_tune(f"fine-tuning {target}", trains="encoder", languages=[target], steps=steps, keep="best")


def polyglot(lab: Lab[MultilingualSettings], target: str) -> Stage:
    """One model serves every target: its checkpoint is chosen by the mean BLEU over the languages."""
    steps, languages = lab.settings.steps, lab.settings.languages
    return lab.fine_tune("multilingual fine-tuning", trains="encoder", languages=languages, steps=steps, keep="best")
