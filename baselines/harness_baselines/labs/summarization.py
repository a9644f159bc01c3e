"""The stages that summarizers are made of."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from math import inf
from statistics import fmean
from typing import Any, Generic, Literal, TypeVar

from harness.core import Corpus, HarnessError, Plan, Split, Stage, Task
from harness_baselines import recipes
from harness_baselines.backbones import LLAMA, ROBERTA, later, pretrained_backbone, random_backbone
from harness_baselines.labs import VERSION, plan
from harness_baselines.settings import RANDOM_BACKBONE, RANDOM_LLAMA
from harness_baselines.settings.summarization import FusionSettings, SummarizerSettings

S = TypeVar("S", bound=SummarizerSettings, covariant=True)

_UNUSED_BY_DECODER_ONLY = ("decoder_layers", "decoder_feed_forward", "mask_rate")


@dataclass(frozen=True)
class Data:
    train: Split
    valid: Split


class Lab(Generic[S]):
    def __init__(self, settings: S, seed: int, corpus: Corpus, task: Task) -> None:
        self.target = target = task.language
        self.settings = settings
        self.seed = seed
        self.languages = languages = list(getattr(settings, "languages", []))
        if target not in languages and "languages" not in settings.model_fields_set:
            languages.append(target)
        if target not in languages:
            raise HarnessError(f"The setting languages must include the task's language, {target}.")
        families = settings.FAMILIES
        random = {RANDOM_BACKBONE: families[0]} | ({RANDOM_LLAMA: LLAMA} if LLAMA in families else {})
        # A backbone that cannot be had should stop the run before the training data is downloaded.
        pretrained = None if settings.backbone in random else pretrained_backbone(families, settings.backbone)
        self.data = {language: Data(corpus.train(language), corpus.valid(language)) for language in languages}
        train = [data.train for data in self.data.values()]
        self.backbone = backbone = pretrained or random_backbone(random[settings.backbone], train, seed)
        self.unused = _UNUSED_BY_DECODER_ONLY if backbone.decoder_only else ()
        positions = backbone.config.get("max_position_embeddings", inf) - 2 * (backbone.family is ROBERTA)
        lengths = settings.source_length, settings.target_length
        if (sum(lengths) if backbone.decoder_only else max(lengths)) > positions:
            raise HarnessError(f"{settings.backbone} has {positions} positions. Lower source_length and target_length.")

    def language_adapter(self: "Lab[FusionSettings]", language: str) -> Stage:
        """One adapter, trained on a language's code and summaries as its backbone was pretrained.

        An encoder restores masked tokens. A decoder-only model predicts the summary's next token.
        """
        s, name = self.settings, f"language adapter {language}"
        schedule = self._schedule(s.mlm_steps, s.mlm_learning_rate)
        if self.backbone.decoder_only:
            summarizing = recipes.FineTuning(
                "adapter", self._architecture(), schedule, None, s.reduction_factor, adapter_name=language
            )
            return self._stage(name, "fine_tuning:fine_tune", summarizing, [language], [])
        recipe = recipes.LanguageAdapter(
            language, s.reduction_factor, s.mask_rate, s.source_length, s.dropout, schedule
        )
        return self._stage(name, "language_adapter:train_adapter", recipe, [language], [])

    def fine_tune(
        self,
        name: str,
        *,
        trains: recipes.Trained,
        languages: Sequence[str],
        steps: int,
        keep: Literal["best", "last"],
        start: Sequence[Stage] = (),
        muting: recipes.Muting | None = None,
        low_rank: recipes.LowRank | None = None,
    ) -> Stage:
        """Teaches one part of the backbone to summarize, with the new decoder if it needs one.

        `start` is nothing but the backbone, several language adapters to fuse, or one earlier fine-tuning.
        """
        s = self.settings
        recipe = recipes.FineTuning(
            trains,
            self._architecture(),
            self._schedule(steps, s.learning_rate),
            valid_beam=s.valid_beam if keep == "best" else None,
            reduction_factor=getattr(s, "reduction_factor", None),
            muting=muting,
            low_rank=low_rank,
        )
        return self._stage(name, "fine_tuning:fine_tune", recipe, languages, start)

    def summarize_with(self, model: Stage) -> Plan:
        recipe = recipes.Summarizing(self.target, self.settings.beam, self.settings.precision)
        return plan("prediction:predict", recipe, self.backbone.stage, model)

    def _architecture(self) -> recipes.Architecture:
        s = self.settings
        if self.backbone.decoder_only:
            return recipes.Architecture(s.source_length, s.target_length, 0, 0, s.dropout, "decoder-only")
        sizes: dict[str, Any] = {field.name: getattr(s, field.name, 0) for field in fields(recipes.Architecture)}
        return recipes.Architecture(**sizes | {"kind": s.KIND})

    def _schedule(self, steps: int, rate: float) -> recipes.Schedule:
        s = self.settings
        return recipes.Schedule(
            steps, rate, s.warmup_steps, s.batch_size, s.validate_every, s.valid_examples, s.precision, self.seed
        )

    def _stage(self, name: str, work: str, recipe: Any, languages: Sequence[str], start: Sequence[Stage]) -> Stage:
        data = [self.data[language] for language in languages]
        fingerprints = [[each.train.language, each.train.fingerprint, each.valid.fingerprint] for each in data]
        parents = (self.backbone.stage, *start)
        return Stage(
            name,
            {"version": VERSION, "recipe": recipes.key(recipe), "data": fingerprints},
            later(work, recipe, data, parents, self.settings.pace),
            parents,
            self._operations(recipe.schedule, data[0].train),
            on_device=True,
        )

    def _operations(self, schedule: recipes.Schedule, data: Split) -> float:
        """The encoder's forward and backward products, and a third more for all else."""
        config, sample = self.backbone.config, data.examples[:: 1 + len(data.examples) // 200]
        pieces = fmean(min(len(example.source) / 3.5, self.settings.source_length) for example in sample)
        sizes = {**config, **dict(self.settings)}
        width = next((sizes[key] for key in ("hidden_size", "d_model") if key in sizes), 768)
        depths = "encoder_layers", "num_hidden_layers", "num_encoder_layers", "num_layers"
        weights = 12 * width**2 * next((sizes[key] for key in depths if key in sizes), 12)
        return 4 / 3 * 4 * weights * pieces * schedule.batch_size * schedule.steps
