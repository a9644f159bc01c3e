"""Summarize and Generate to Back-translate (Ahmad et al., 2023), and its two ablations.

Back-translation learns from the model's own translations. A model that has only been pretrained copies its input, and
so would learn nothing but to copy. This method first teaches it to summarize code and to generate code, and makes the
first m steps' translations through a summary.
"""

from typing import Any

from pydantic import Field, PositiveInt

from harness.core import DEFAULT_CORPUS, Plan, Stage, StageContext
from harness_baselines.settings import Beam, Count, Length, Rate
from harness_baselines.system import Setup
from harness_baselines.training.schedule import Optimizer
from harness_baselines.translators.recipes import BackTranslation, SummarizeAndGenerate
from harness_baselines.translators.settings import TranslatorSettings
from harness_baselines.translators.unsupervised import LANGUAGES, TranslatorPlanner


class SumGenSettings(TranslatorSettings):
    beam: Beam = 10
    """Beam size for the scored split, and the number of candidates kept"""
    sumgen_steps: PositiveInt = 20_000
    """The most steps of summarization and generation"""
    sumgen_learning_rate: Rate = 5e-5
    """Their peak rate"""
    sumgen_warmup_steps: Count = 200
    """Steps before its decay"""
    sumgen_validate_every: PositiveInt = 1000
    """Steps between their validations"""


class BackTranslationSettings(TranslatorSettings):
    beam: Beam = 1
    """Beam size for the scored split, and the number of candidates kept"""
    corpus: str = Field(default=DEFAULT_CORPUS, min_length=1)
    """Monolingual functions: a name from `harness data list`"""
    steps: PositiveInt = 10_000
    """The most steps of back-translation"""
    learning_rate: Rate = 3e-4
    """Their peak rate"""
    warmup_steps: Count = 100
    """Steps before its decay"""
    validate_every: PositiveInt = 100
    """Steps between their validations"""
    valid_beam: Beam = 5
    """Beam size for choosing the checkpoint"""
    generated_length: Length = 256
    """The most tokens of a back-translation"""


class SumGenBTSettings(BackTranslationSettings, SumGenSettings):
    m: Count = 200
    """Steps that back-translate through a summary"""
    summary_length: Length = 64
    """The most tokens of that summary"""


def sumgen_bt(setup: Setup[SumGenBTSettings]) -> Plan:
    planner = TranslatorPlanner(setup)
    aligned = _summarize_and_generate(planner, planner.pretrained())
    return planner.translate_with(_back_translate(planner, aligned))


def sumgen(setup: Setup[SumGenSettings]) -> Plan:
    planner = TranslatorPlanner(setup)
    return planner.translate_with(_summarize_and_generate(planner, planner.pretrained()), through_summary=True)


def plbart_bt(setup: Setup[BackTranslationSettings]) -> Plan:
    planner = TranslatorPlanner(setup)
    return planner.translate_with(_back_translate(planner, planner.pretrained()))


def _summarize_and_generate(planner: TranslatorPlanner[SumGenSettings], start: Stage) -> Stage:
    """Returns the stage that learns code to English and English to code, in both languages at once."""
    optimizer = Optimizer(betas=(0.9, 0.98), epsilon=1e-6, weight_decay=0.1)
    schedule = planner.schedule("sumgen_", optimizer=optimizer, decay="inverse square root", patience=3)
    recipe = planner.recipe(SummarizeAndGenerate, schedule=schedule, label_smoothing=0.1, temperature=1.5)
    train, valid = planner.documented("train"), planner.documented("valid")

    def build(context: StageContext) -> dict[str, Any]:
        from harness_baselines.translators.stages.sumgen import summarize_and_generate

        return summarize_and_generate(
            context, recipe, train, valid, [planner.backbone.stage, start], planner.settings.pace
        )

    return planner.stage("summarize and generate", recipe, build, [*train, *valid], start)


def _back_translate(planner: TranslatorPlanner[BackTranslationSettings], start: Stage) -> Stage:
    """Returns the stage that learns to restore each function from the model's own translation of it."""
    settings, corpus = planner.settings, planner.setup.corpus
    schedule = planner.schedule(optimizer=Optimizer(epsilon=1e-6, weight_decay=0.01, clip_norm=0.1), patience=10)
    recipe = planner.recipe(BackTranslation, schedule=schedule, label_smoothing=0)
    train = [corpus.monolingual(language, settings.corpus, settings.decontaminate) for language in LANGUAGES]
    valid = corpus.parallel(*LANGUAGES)

    def build(context: StageContext) -> dict[str, Any]:
        from harness_baselines.translators.stages.back_translation import back_translate

        return back_translate(context, recipe, train, valid, [planner.backbone.stage, start], settings.pace)

    return planner.stage("back-translation", recipe, build, [*train, valid], start)
