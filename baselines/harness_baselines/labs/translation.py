"""The stages that translators are made of. Each trains one model for both languages and both directions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from harness.core import Corpus, HarnessError, Plan, Split, Stage, Task
from harness_baselines import backbones, recipes
from harness_baselines.backbones import later
from harness_baselines.labs import VERSION, plan
from harness_baselines.recipes import Optimizer, Schedule
from harness_baselines.settings import RANDOM_BACKBONE, RANDOM_LLAMA
from harness_baselines.settings.translation import BackTranslationSettings, SumGenSettings, TranslatorSettings

S = TypeVar("S", bound=TranslatorSettings, covariant=True)

LANGUAGES = ("java", "python")
_TYPICAL_PIECES = 100
_ADAPTATION = recipes.Adaptation(reduction_factor=16)


def route(task: Task, through_summary: bool) -> tuple[str, ...]:
    assert task.target
    return (task.language, recipes.ENGLISH, task.target) if through_summary else (task.language, task.target)


def operations(backbone: backbones.Backbone, schedule: Schedule) -> float:
    """Roughly, of training on pairs of functions."""
    config, tokens = backbone.config, _TYPICAL_PIECES * schedule.batch_size * schedule.steps
    if backbone.decoder_only:  # Both functions pass through all layers, whose weights need no gradient.
        width = config["hidden_size"]
        return 8 * tokens * config["num_hidden_layers"] * width * (3 * width + 3 * config["intermediate_size"])
    return 6 * tokens * config["d_model"] * (config["vocab_size"] + 28 * config["d_model"] * config["decoder_layers"])


class TranslationLab(Generic[S]):
    def __init__(self, settings: S, seed: int, corpus: Corpus, task: Task) -> None:
        self.settings, self.seed, self.corpus, self.task = settings, seed, corpus, task
        random = {RANDOM_BACKBONE: backbones.BART, RANDOM_LLAMA: backbones.LLAMA}
        if settings.backbone in random:
            self.backbone = backbones.random_backbone(random[settings.backbone], self._documented("train"), seed)
        else:
            self.backbone = backbones.pretrained_backbone(list(random.values()), settings.backbone)
        decoder_only = self.backbone.decoder_only
        self.unused = [key for key, _ in settings if key.startswith("denoising") and decoder_only]
        self._adaptation = _ADAPTATION if decoder_only else None
        positions = self.backbone.config["max_position_embeddings"] // (2 if decoder_only else 1)  # Both sides' then.
        lengths = {key: value for key, value in settings if key.endswith("length") and value > positions}
        if lengths:
            raise HarnessError(f"{settings.backbone} has {positions} positions a side. Lower {' and '.join(lengths)}.")

    @property
    def pretrained(self) -> Stage:
        """The backbone, after any denoising of code and summaries."""
        s = self.settings
        if not s.denoising_steps or self.backbone.decoder_only:
            return self.backbone.stage
        steps = s.denoising_steps
        optimizer = Optimizer(betas=(0.9, 0.98), epsilon=1e-6, weight_decay=0.01, clip_norm=1)
        schedule = self._schedule(steps, s.denoising_learning_rate, steps // 10, steps, optimizer)
        recipe = recipes.Denoising(s.length, s.dropout, 0, schedule, 0.15, s.denoising_tells_language)
        data = self._documented("train"), self._documented("valid")
        return self._stage("denoising", "denoising:denoise", recipe, data, self.backbone.stage)

    def summarize_and_generate(self: "TranslationLab[SumGenSettings]", start: Stage) -> Stage:
        """Code to English and English to code, in both languages at once."""
        s = self.settings
        schedule = self._schedule(
            s.sumgen_steps,
            s.sumgen_learning_rate,
            s.sumgen_warmup_steps,
            s.sumgen_validate_every,
            Optimizer(betas=(0.9, 0.98), epsilon=1e-6, weight_decay=0.1),
            decay="inverse square root",
            patience=3,
        )
        recipe = recipes.SummarizeAndGenerate(
            s.length, s.dropout, 0.1, schedule, temperature=1.5, output_length=s.output_length
        )
        data = self._documented("train"), self._documented("valid")
        return self._stage("summarize and generate", "sumgen:summarize_and_generate", recipe, data, start)

    def back_translate(
        self: "TranslationLab[BackTranslationSettings]", start: Stage, m: int = 0, summary_length: int = 0
    ) -> Stage:
        """Learns to restore each function from the model's own translation of it, made through English at first."""
        s = self.settings
        optimizer = Optimizer(epsilon=1e-6, weight_decay=0.01, clip_norm=0.1)
        schedule = self._schedule(s.steps, s.learning_rate, s.warmup_steps, s.validate_every, optimizer, patience=10)
        recipe = recipes.BackTranslation(
            *(s.length, s.dropout, 0, schedule),
            m=m,
            summary_length=summary_length,
            generated_length=s.generated_length,
            output_length=s.output_length,
            valid_beam=s.valid_beam,
        )
        functions = [self.corpus.monolingual(language, s.corpus, s.decontaminate) for language in LANGUAGES]
        data = functions, [self.corpus.parallel(*LANGUAGES)]
        return self._stage("back-translation", "back_translation:back_translate", recipe, data, start)

    def translate_with(self, model: Stage, through_summary: bool = False) -> Plan:
        s = self.settings
        recipe = recipes.Translating(route(self.task, through_summary), s.length, s.output_length, s.beam, s.precision)
        return plan("translating:predict", recipe, self.backbone.stage, model)

    def _documented(self, name: str) -> list[Split]:
        # The valid pairs only choose a checkpoint.
        decontaminate = self.settings.decontaminate and name == "train"
        return [self.corpus.documented(language, name, decontaminate) for language in LANGUAGES]

    def _schedule(
        self, steps: int, rate: float, warmup: int, every: int, optimizer: Optimizer, **more: Any
    ) -> Schedule:
        s = self.settings
        return Schedule(
            steps,
            rate,
            warmup,
            s.batch_size,
            every,
            s.valid_examples,
            s.precision,
            self.seed,
            optimizer=optimizer,
            **more,
        )

    def _stage(
        self, name: str, work: str, recipe: recipes.Translation, data: Sequence[Sequence[Split]], start: Stage
    ) -> Stage:
        fingerprints = [[split.language, split.fingerprint, split.most_pieces] for part in data for split in part]
        parents = self.backbone.stage, start
        recipe = replace(recipe, adaptation=self._adaptation)
        return Stage(
            name,
            {"version": VERSION, "recipe": recipes.key(recipe), "data": fingerprints},
            later(work, recipe, *data, parents, self.settings.pace),
            parents,
            operations(self.backbone, recipe.schedule),
            on_device=True,
        )
