"""What `--set` can change. The defaults are the `paper` preset."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from harness_baselines.training.schedule import Pace

RANDOM_BACKBONE = "tiny-random"
RANDOM_LLAMA = "tiny-random-llama"
SMALL_DECODER_ONLY = "HuggingFaceTB/SmolLM2-135M"

Rate = Annotated[float, Field(gt=0, le=1)]
Count = Annotated[int, Field(ge=0)]
Length = Annotated[int, Field(ge=8, le=512)]
Precision = Literal["auto", "fp32", "bf16", "fp16"]
Beam = Annotated[int, Field(ge=1, le=100)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True, use_attribute_docstrings=True)

    PRESET_CHANGES: ClassVar[dict[str, dict[str, Any]]] = {}
    NO_EFFECT: ClassVar[set[str]] = set()
    """Settings that change how the work is done, and not what comes of it."""
    OPTIONAL: ClassVar[set[str]] = set()
    """Settings that a record and a stage's key have only if they are set."""

    def effective(self) -> dict[str, Any]:
        return self.model_dump(
            mode="json", exclude=self.NO_EFFECT | {name for name in self.OPTIONAL if not getattr(self, name)}
        )

    def needs(self) -> dict[str, tuple[bool, str]]:
        """Maps each setting that takes effect only beside another to whether it does now, and what it needs."""
        return {}

    def spelled(self, key: str) -> str:
        """A value as `--set` takes it."""
        value = getattr(self, key)
        return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


class TrainingSettings(Settings):
    NO_EFFECT: ClassVar[set[str]] = {"checkpoint_seconds", "micro_batch_size"}

    backbone: str
    dropout: float = Field(default=0.1, ge=0, le=0.9)
    """Everywhere, frozen layers included"""
    precision: Precision = "auto"
    """auto, fp32, bf16 or fp16"""
    micro_batch_size: PositiveInt = 64
    """Examples differentiated at once; lower it to save memory"""
    checkpoint_seconds: float = Field(default=120, ge=0)
    """Time between checkpoints; changes no result"""

    @property
    def pace(self) -> Pace:
        return Pace(self.micro_batch_size, self.checkpoint_seconds)
