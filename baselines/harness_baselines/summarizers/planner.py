"""What all summarizers plan with: their backbone, their data, and the two kinds of stage that train them."""

from collections.abc import Callable, Iterator, Sequence
from math import inf
from pathlib import Path
from statistics import fmean
from typing import Any, Generic, Literal, TypeVar

from harness.core import HarnessError, Plan, Prediction, Split, Stage, StageContext
from harness_baselines.backbones.families import LLAMA, ROBERTA
from harness_baselines.backbones.stage import pretrained_backbone, random_backbone
from harness_baselines.recipes import decoding_plan, from_settings, stage_settings
from harness_baselines.settings import RANDOM_BACKBONE, RANDOM_LLAMA
from harness_baselines.summarizers.recipes import Architecture, Data, FineTuning, LanguageAdapter, Summarizing, Trained
from harness_baselines.summarizers.settings import SummarizerSettings
from harness_baselines.system import Setup
from harness_baselines.training.schedule import Schedule

S = TypeVar("S", bound=SummarizerSettings, covariant=True)

_UNUSED_BY_DECODER_ONLY = ("decoder_layers", "decoder_feed_forward", "mask_rate")


class SummarizerPlanner(Generic[S]):
    def __init__(self, setup: Setup[S]) -> None:
        self.settings = settings = setup.settings
        self.seed = setup.seed
        self.target = setup.task.language
        self.languages = list(getattr(settings, "languages", []))
        if self.target not in self.languages:
            if "languages" in settings.model_fields_set:
                raise HarnessError(f"The setting languages must include the task's language, {self.target}.")
            self.languages.append(self.target)
        families = settings.FAMILIES
        random = {RANDOM_BACKBONE: families[0]} | ({RANDOM_LLAMA: LLAMA} if LLAMA in families else {})
        # A backbone that cannot be had should stop the run before the training data is downloaded.
        pretrained = None if settings.backbone in random else pretrained_backbone(families, settings.backbone)
        self.data = {each: Data(setup.corpus.train(each), setup.corpus.valid(each)) for each in self.languages}
        train = [data.train for data in self.data.values()]
        self.backbone = backbone = pretrained or random_backbone(random[settings.backbone], train, self.seed)
        if backbone.decoder_only:
            setup.refuse_changes_to(_UNUSED_BY_DECODER_ONLY, f"with the backbone {settings.backbone}")
        positions = backbone.config.get("max_position_embeddings", inf) - (2 if backbone.family is ROBERTA else 0)
        lengths = settings.source_length, settings.target_length
        if (sum(lengths) if backbone.decoder_only else max(lengths)) > positions:
            raise HarnessError(f"{settings.backbone} has {positions} positions. Lower source_length and target_length.")

    def schedule(self, prefix: str = "") -> Schedule:
        """Returns a stage's schedule. With the prefix `mlm_`, for one, its steps are `mlm_steps`."""
        return from_settings(Schedule, self.settings, prefix, seed=self.seed)

    def masked_language_modelling(self, name: str, language: str, schedule: Schedule) -> Stage:
        """Returns the stage that trains a new adapter to restore masked tokens of a language's code and summaries."""
        settings = self.settings
        recipe = from_settings(
            LanguageAdapter, settings, language=language, length=settings.source_length, schedule=schedule
        )

        def build(context: StageContext) -> dict[str, Any]:
            from harness_baselines.summarizers.stages.language_adapter import train_adapter

            return train_adapter(context, recipe, self.data[language], self.backbone.stage, settings.pace)

        return self._stage(name, recipe, build, [self.data[language]], [])

    def fine_tune(
        self,
        name: str,
        *,
        trains: Trained,
        languages: Sequence[str],
        keep: Literal["best", "last"],
        schedule: Schedule | None = None,
        start: Sequence[Stage] = (),
        **more: Any,
    ) -> Stage:
        """Returns the stage that teaches one part of the backbone to summarize, with a new decoder if it needs one.

        `start` is nothing but the backbone, several language adapters to fuse, or one earlier fine-tuning. `more` are
        further fields of the recipe.
        """
        settings, data = self.settings, [self.data[language] for language in languages]
        recipe = from_settings(
            FineTuning,
            settings,
            trains=trains,
            architecture=self._architecture(),
            schedule=schedule or self.schedule(),
            valid_beam=settings.valid_beam if keep == "best" else None,
            **more,
        )

        def build(context: StageContext) -> dict[str, Any]:
            from harness_baselines.summarizers.stages.fine_tuning import fine_tune

            return fine_tune(context, recipe, data, [self.backbone.stage, *start], settings.pace)

        return self._stage(name, recipe, build, data, start)

    def summarize_with(self, model: Stage) -> Plan:
        return summarizing(from_settings(Summarizing, self.settings, language=self.target), self.backbone.stage, model)

    def _architecture(self) -> Architecture:
        if self.backbone.decoder_only:
            return from_settings(
                Architecture, self.settings, kind="decoder-only", decoder_layers=0, decoder_feed_forward=0
            )
        return from_settings(Architecture, self.settings, kind=self.settings.KIND)

    def _stage(
        self,
        name: str,
        recipe: FineTuning | LanguageAdapter,
        build: Callable[[StageContext], dict[str, Any]],
        data: Sequence[Data],
        start: Sequence[Stage],
    ) -> Stage:
        fingerprints = [[each.train.language, each.train.fingerprint, each.valid.fingerprint] for each in data]
        parents, operations = (self.backbone.stage, *start), self._operations(recipe.schedule, data[0].train)
        return Stage(name, stage_settings(recipe, fingerprints), build, parents, operations, on_device=True)

    def _operations(self, schedule: Schedule, data: Split) -> float:
        """Estimates the encoder's forward and backward products, and a third more for all else."""
        config, sample = self.backbone.config, data.examples[:: 1 + len(data.examples) // 200]
        tokens = fmean(min(len(example.source) / 3.5, self.settings.source_length) for example in sample)
        sizes = {**config, **dict(self.settings)}
        width = next((sizes[key] for key in ("hidden_size", "d_model") if key in sizes), 768)
        depths = "encoder_layers", "num_hidden_layers", "num_encoder_layers", "num_layers"
        weights = 12 * width**2 * next((sizes[key] for key in depths if key in sizes), 12)
        return 4 / 3 * 4 * weights * tokens * schedule.batch_size * schedule.steps


def summarizing(recipe: Summarizing, backbone: Stage | Path, model: Stage | Path) -> Plan:
    def predict(sources: Sequence[str], backbone: Path, model: Path) -> Iterator[tuple[int, Prediction]]:
        from harness_baselines.summarizers.stages import prediction

        return prediction.predict(sources, recipe, backbone, model)

    return decoding_plan(predict, recipe, backbone, model)
