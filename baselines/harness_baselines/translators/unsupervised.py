"""What the translators with no parallel data start from. One model serves both languages and both directions."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from harness.core import HarnessError, Plan, Split, Stage, StageContext
from harness_baselines.backbones.families import BART, LLAMA
from harness_baselines.backbones.stage import pretrained_backbone, random_backbone
from harness_baselines.recipes import from_settings, stage_settings
from harness_baselines.settings import RANDOM_BACKBONE, RANDOM_LLAMA
from harness_baselines.system import Setup
from harness_baselines.training.schedule import Optimizer, Schedule
from harness_baselines.translators.planner import operations, route, translating
from harness_baselines.translators.recipes import Adaptation, Denoising, Translating, Translation
from harness_baselines.translators.settings import TranslatorSettings

S = TypeVar("S", bound=TranslatorSettings, covariant=True)
R = TypeVar("R", bound=Translation)

LANGUAGES = ("java", "python")


class TranslatorPlanner(Generic[S]):
    def __init__(self, setup: Setup[S]) -> None:
        self.setup = setup
        self.settings = settings = setup.settings
        random = {RANDOM_BACKBONE: BART, RANDOM_LLAMA: LLAMA}
        if settings.backbone in random:
            self.backbone = random_backbone(random[settings.backbone], self.documented("train"), setup.seed)
        else:
            self.backbone = pretrained_backbone(list(random.values()), settings.backbone)
        positions = self.backbone.config["max_position_embeddings"]
        if self.backbone.decoder_only:
            positions //= 2  # It reads both sides in one sequence.
            denoising = [name for name, _ in settings if name.startswith("denoising")]
            setup.refuse_changes_to(denoising, f"with the backbone {settings.backbone}")
        if lengths := [name for name, value in settings if name.endswith("length") and value > positions]:
            raise HarnessError(f"{settings.backbone} has {positions} positions a side. Lower {' and '.join(lengths)}.")

    def documented(self, split: str) -> list[Split]:
        """Returns each language's functions with their summaries. The valid ones only choose a checkpoint."""
        decontaminate = self.settings.decontaminate and split == "train"
        return [self.setup.corpus.documented(language, split, decontaminate) for language in LANGUAGES]

    def schedule(self, prefix: str = "", **given: Any) -> Schedule:
        return from_settings(Schedule, self.settings, prefix, seed=self.setup.seed, **given)

    def recipe(self, kind: type[R], prefix: str = "", **given: Any) -> R:
        """A decoder-only backbone stays frozen, and one adapter trains."""
        adaptation = Adaptation(reduction_factor=16) if self.backbone.decoder_only else None
        return from_settings(kind, self.settings, prefix, adaptation=adaptation, **given)

    def stage(
        self,
        name: str,
        recipe: Translation,
        build: Callable[[StageContext], dict[str, Any]],
        data: Sequence[Split],
        start: Stage,
    ) -> Stage:
        settings = stage_settings(recipe, [[each.language, each.fingerprint, each.most_pieces] for each in data])
        parents = self.backbone.stage, start
        return Stage(name, settings, build, parents, operations(self.backbone, recipe.schedule), on_device=True)

    def pretrained(self) -> Stage:
        """Returns the backbone, after any denoising of code and summaries."""
        steps, backbone = self.settings.denoising_steps, self.backbone.stage
        if not steps or self.backbone.decoder_only:
            return backbone
        optimizer = Optimizer(betas=(0.9, 0.98), epsilon=1e-6, weight_decay=0.01, clip_norm=1)
        schedule = self.schedule("denoising_", warmup_steps=steps // 10, validate_every=steps, optimizer=optimizer)
        recipe = self.recipe(Denoising, "denoising_", schedule=schedule, label_smoothing=0, mask_rate=0.15)
        train, valid = self.documented("train"), self.documented("valid")

        def build(context: StageContext) -> dict[str, Any]:
            from harness_baselines.translators.stages.denoising import denoise

            return denoise(context, recipe, train, valid, [backbone, backbone], self.settings.pace)

        return self.stage("denoising", recipe, build, [*train, *valid], backbone)

    def translate_with(self, model: Stage, through_summary: bool = False) -> Plan:
        recipe = from_settings(Translating, self.settings, route=route(self.setup.task, through_summary))
        return translating(recipe, self.backbone.stage, model)
