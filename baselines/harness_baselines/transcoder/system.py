"""TransCoder (Roziere et al., 2020), and its successor pretrained by deobfuscation (2021), as they were released."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.core import Plan, Prediction, StageContext
from harness_baselines.system import Setup
from harness_baselines.transcoder.bpe import read_codes
from harness_baselines.transcoder.files import given, released
from harness_baselines.transcoder.settings import TransCoderSettings

MODELS = "https://dl.fbaipublicfiles.com/transcoder/pre_trained_models"
CODES = (
    "https://raw.githubusercontent.com/facebookresearch/CodeGen/6e93aca63e7bc77287c9965a5080456326651237"
    "/data/bpe/cpp-java-python/codes"
)
_SECOND_MODEL = {("cpp", "python"), ("python", "java")}
"""The authors chose a model for each direction on the valid split."""


def transcoder(setup: Setup[TransCoderSettings]) -> Plan:
    number = 2 if (setup.task.language, setup.task.target) in _SECOND_MODEL else 1
    return _plan(setup, f"TransCoder_model_{number}.pth", eps=1e-12)


def dobf(setup: Setup[TransCoderSettings]) -> Plan:
    return _plan(setup, "translator_transcoder_size_from_DOBF.pth", eps=1e-5)


def _plan(setup: Setup[TransCoderSettings], model: str, eps: float) -> Plan:
    settings, task = setup.settings, setup.task
    eps = settings.layer_norm_eps or eps
    checkpoint = given(settings.checkpoint) if settings.checkpoint else released(f"{MODELS}/{model}", _read_checkpoint)
    codes = given(settings.codes) if settings.codes else released(CODES, read_codes)

    def predict(context: StageContext, sources: Sequence[str]) -> Iterator[tuple[int, Prediction]]:
        from harness_baselines.transcoder.translating import translate

        return translate(sources, checkpoint.path(context), codes.path(context), task, settings, eps)

    # A file counts by its content, wherever it lies.
    decoding = settings.effective() | {"checkpoint": checkpoint.identity, "codes": codes.identity}
    decoding |= {"layer_norm_eps": eps, "task": [task.language, task.target]}
    return Plan(checkpoint.stage, predict, decoding, reads_tokens=True)


def _read_checkpoint(path: Path) -> object:
    from harness_baselines.transcoder.checkpoint import Checkpoint

    return Checkpoint.read(path)
