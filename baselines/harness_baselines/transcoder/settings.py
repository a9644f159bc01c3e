"""The settings of the released TransCoder and DOBF translators."""

from pydantic import Field

from harness_baselines.settings import Beam, Precision, Settings

POSITIONS = 2048
"""The most tokens that CodeGen's models take on either side."""


class TransCoderSettings(Settings):
    checkpoint: str | None = Field(default=None, min_length=1)
    """A .pth file in CodeGen's format; by default the released one for the direction"""
    codes: str | None = Field(default=None, min_length=1)
    """Its fastBPE codes; by default the released ones"""
    beam: Beam = 1
    """Beam size, and the number of candidates kept"""
    length_penalty: float = Field(default=0.5, ge=0, le=10)
    """A beam's score is divided by its length to this power"""
    max_new_tokens: int | None = Field(default=None, ge=1, le=POSITIONS)
    """The most tokens of a translation; by default as many as the checkpoint was trained on"""
    layer_norm_eps: float | None = Field(default=None, gt=0, lt=1)
    """No checkpoint records it; by default 1e-12 for transcoder and 1e-5 for dobf"""
    precision: Precision = "fp32"
    """auto, fp32, bf16 or fp16"""

    def needs(self) -> dict[str, tuple[bool, str]]:
        return {"length_penalty": (self.beam > 1, "beam=2 or more")}
