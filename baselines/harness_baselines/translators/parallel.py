"""`task-adapter` and `lora` on a user's own pairs of functions, with a frozen decoder-only backbone."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from harness.core import Corpus, HarnessError, Plan, Stage, Task, Workspace
from harness_baselines import backbones, recipes
from harness_baselines.labs import VERSION, plan
from harness_baselines.labs.translation import operations
from harness_baselines.recipes import Adaptation, LowRank
from harness_baselines.settings import RANDOM_LLAMA
from harness_baselines.settings.parallel import ParallelAdapterSettings, ParallelLoraSettings, ParallelSettings

S = TypeVar("S", bound=ParallelSettings, covariant=True)


def task_adapter(lab: "ParallelLab[ParallelAdapterSettings]") -> Plan:
    return lab.fine_tune("task adapter", Adaptation(reduction_factor=lab.settings.reduction_factor))


def lora(lab: "ParallelLab[ParallelLoraSettings]") -> Plan:
    return lab.fine_tune("LoRA", Adaptation(low_rank=LowRank(lab.settings.rank, lab.settings.alpha)))


@dataclass(frozen=True)
class ParallelLab(Generic[S]):
    settings: S
    seed: int
    corpus: Corpus
    task: Task
    unused = ()

    def fine_tune(self, name: str, adaptation: Adaptation) -> Plan:
        s, task = self.settings, self.task
        assert task.target
        train, valid = (self.corpus.solved(task, split) for split in ("train", "valid"))
        if s.backbone == RANDOM_LLAMA:
            backbone = backbones.random_backbone(backbones.LLAMA, [train], self.seed)
        else:
            backbone = backbones.pretrained_backbone([backbones.LLAMA], s.backbone)
        if s.source_length + s.target_length > (positions := backbone.config["max_position_embeddings"]):
            raise HarnessError(f"{s.backbone} has {positions} positions. Lower source_length and target_length.")
        schedule = recipes.Schedule(
            *(s.steps, s.learning_rate, s.warmup_steps, s.batch_size),
            *(s.validate_every, s.valid_examples, s.precision, self.seed),
        )
        recipe = recipes.Parallel(
            length=max(s.source_length, s.target_length),
            dropout=s.dropout,
            label_smoothing=0,
            schedule=schedule,
            adaptation=adaptation,
            languages=(task.language, task.target),
            source_length=s.source_length,
            output_length=s.target_length,
            valid_beam=s.valid_beam,
        )

        def build(work: Workspace) -> dict[str, Any]:
            from harness_baselines.translators.stages.parallel import fine_tune

            return fine_tune(work, recipe, train, valid, backbone.stage, s.pace)

        settings = {"version": VERSION, "recipe": recipes.key(recipe), "data": [train.fingerprint, valid.fingerprint]}
        work = operations(backbone, schedule)
        model = Stage(f"{name} {task.name}", settings, build, (backbone.stage,), work, on_device=True)
        decoding = recipes.Translating(recipe.languages, s.source_length, s.target_length, s.beam, s.precision)
        return plan("translating:predict", decoding, backbone.stage, model)
