"""The settings of the systems that are prompted: hub models and endpoints."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, field_validator
from pydantic_core import from_json

from harness.support.rows import limited_lines
from harness_baselines.settings import Beam, Count, Precision, Settings

_LARGEST_TEMPLATE = 2**22

JsonObject = Annotated[
    dict[str, Any], BeforeValidator(lambda value: from_json(value) if isinstance(value, str) else value)
]


Repairs = Annotated[int, Field(ge=0, le=20)]


class PromptSettings(Settings):
    OPTIONAL: ClassVar[set[str]] = {"system_prompt", "repairs"}

    model: str = Field(default="", min_length=1)
    """What follows the colon in the system's name"""
    template: str | None = None
    """The prompt, or a file that holds it, with {source} and any of {language} and {target}"""
    system_prompt: str = ""
    """What a chat model is told before the prompt"""
    repairs: Repairs = 0
    """How often a wrong translation is sent back, with the compiler's message or a counterexample"""
    shots: int = Field(default=0, ge=0, le=100)
    """Solved examples before each prompt"""
    shot_choice: Literal["bm25", "random"] = "bm25"
    """bm25 or random"""
    shot_split: Literal["train", "valid"] | None = None
    """train or valid; by default train, and valid for translation"""
    samples: Count = 0
    """Candidates to sample, for pass@k; 0 takes the most likely"""
    temperature: float = Field(default=0.8, gt=0, le=10)
    """Used in sampling"""
    top_p: float = Field(default=0.95, gt=0, le=1)
    """Used in sampling"""

    def needs(self) -> dict[str, tuple[bool, str]]:
        sampling, shots = (self.samples > 0, "samples=1 or more"), (self.shots > 0, "shots=1 or more")
        return {
            "temperature": sampling,
            "top_p": sampling,
            "shot_choice": shots,
            "shot_split": shots,
            "repairs": (not self.samples, "samples=0"),
        }

    def effective(self) -> dict[str, Any]:
        return super().effective() | ({} if self.samples else {"temperature": 0, "top_p": 1})

    @field_validator("template")
    @classmethod
    def _read(cls, value: str | None) -> str | None:
        """A run records the text itself, so an edited file makes another run."""
        if value is not None and "{source}" not in value:
            with suppress(OSError, RuntimeError):  # Not every prompt is a possible file name.
                if (path := Path(value).expanduser()).is_file():
                    lines = list(limited_lines(path, _LARGEST_TEMPLATE))
                    while lines and not lines[-1].strip():
                        lines.pop()
                    value = "".join(lines).removesuffix("\n")
        if value is not None and "{source}" not in value:
            raise ValueError("it must have {source}, or name a file that does")
        return value


class HubSettings(PromptSettings):
    NO_EFFECT: ClassVar[set[str]] = {"batch_size"}

    beam: Beam = 1
    """Beam size, and the number of candidates kept"""
    length_penalty: float = Field(default=1, allow_inf_nan=False)
    """A beam's score is divided by its length to this power"""
    max_new_tokens: PositiveInt | None = None
    """By default 64 for a summary and 512 for a translation, and 8,192 more for a model that reasons"""
    max_prompt_tokens: PositiveInt = 4096
    """Or fewer if the model needs it. Shots are dropped first, then the source's end"""
    chat: bool = True
    """Use the tokenizer's chat template, if it has one"""
    trust_remote_code: bool = False
    """Run Python code from the model's repository"""
    precision: Precision = "auto"
    """auto, fp32, bf16 or fp16"""
    batch_size: PositiveInt | None = None
    """The most sequences at once; by default what fits for a Llama or a Qwen, else 8 on a CPU and 128 on a GPU"""

    def needs(self) -> dict[str, tuple[bool, str]]:
        return super().needs() | {
            "length_penalty": (self.beam > 1, "beam=2 or more"),
            "repairs": (not self.samples and self.beam == 1, "samples=0 and beam=1"),
        }


class EndpointSettings(PromptSettings):
    NO_EFFECT: ClassVar[set[str]] = {"concurrency", "retries", "timeout"}

    base_url: str = Field(
        default_factory=lambda: os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1", repr=False
    )
    """By default OPENAI_BASE_URL, or OpenAI's. The key is OPENAI_API_KEY"""
    max_new_tokens: PositiveInt | None = None
    """The most tokens of a reply. By default 2,048, and 32,768 for a model that is seen to reason"""
    extra: JsonObject = Field(default={}, repr=False)
    """A JSON object of more fields for each request"""
    concurrency: int = Field(default=8, ge=1, le=1024)
    """Requests at once"""
    retries: Count = 6
    """After a rate limit, a server's fault, a time-out or an empty reply"""
    timeout: PositiveFloat = 600
    """Seconds for one request"""

    def needs(self) -> dict[str, tuple[bool, str]]:
        fields = {"temperature": "temperature", "top_p": "top_p"}
        fields |= dict.fromkeys(("max_tokens", "max_completion_tokens"), "max_new_tokens")
        replaced = (name for field, name in fields.items() if field in self.extra)
        return super().needs() | dict.fromkeys(replaced, (False, "an `extra` that does not replace it"))

    @field_validator("base_url")
    @classmethod
    def _holds_no_secret(cls, value: str) -> str:
        parts = urlsplit(value)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in value or parts.query or parts.fragment:
            raise ValueError("it must be like http://localhost:8000/v1, with any key in OPENAI_API_KEY instead")
        return value.rstrip("/")
