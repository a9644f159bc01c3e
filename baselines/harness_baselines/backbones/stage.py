"""The stage that holds a backbone and its tokenizer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from harness.core import HarnessError, Split, Stage, StageContext
from harness_baselines.backbones.families import BART, LLAMA, PLBART, ROBERTA, Family
from harness_baselines.backbones.hub import pinned_model, read_config


@dataclass(frozen=True)
class Backbone:
    stage: Stage
    config: dict[str, Any]
    family: Family

    @property
    def decoder_only(self) -> bool:
        return self.family is LLAMA


def pretrained_backbone(families: Sequence[Family], name: str) -> Backbone:
    """Returns a model of any of these families, from a folder or the hub."""
    model = pinned_model(name)
    config = read_config(model)
    if not (family := next((each for each in families if each.has(config)), None)):
        wanted = " or ".join(kind for each in families for kind in each.types) or "an encoder-decoder"
        raise HarnessError(f"{name} is a {config.get('model_type')} model; this system's backbone must be {wanted}.")
    if fault := family.unsupported(config):
        raise HarnessError(f"{name} {fault}.")

    def fetch(context: StageContext) -> None:
        from harness_baselines.backbones import decoder_only, encoder_decoder, roberta

        if family is ROBERTA:
            roberta.fetch(context.folder, model.name, model.revision)
        elif family is LLAMA:
            decoder_only.fetch(context.folder, model.name, model.revision)
        else:
            encoder_decoder.fetch(context.folder, model.name, model.revision, translates=family is BART)

    return Backbone(Stage(f"backbone {name}", model.identity | {"stored by": family.storage}, fetch), config, family)


def random_backbone(family: Family, data: Sequence[Split], seed: int) -> Backbone:
    """Returns a tiny model of the family, with a tokenizer that is trained on the data."""

    def create(context: StageContext) -> None:
        from harness_baselines.backbones import decoder_only, encoder_decoder, roberta

        if family is ROBERTA:
            roberta.create_random(context.folder, family.tiny_shape, data, seed)
        elif family is LLAMA:
            decoder_only.create_random(context.folder, family.tiny_shape, data, seed)
        else:
            encoder_decoder.create_random(context.folder, (PLBART if family is BART else family).tiny_shape, data, seed)

    settings = {"backbone": family.tiny_shape, "data": [split.fingerprint for split in data], "seed": seed}
    return Backbone(Stage("random backbone and its tokenizer", settings, create), family.tiny_shape, family)
