"""The families of architectures that systems can start from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

_LENGTH_DEPENDENT_ROPE = ("dynamic", "longrope")
SUMMARY_PROMPT = "\n# Summary:\n"
"""What a decoder-only summarizer reads after the code."""


@dataclass(frozen=True)
class Family:
    """Architectures that one kind of system can start from."""

    types: tuple[str, ...]
    """Empty for any encoder-decoder."""
    needs: dict[str, Any]
    """Entries of the config that it assumes."""
    storage: Literal["backbone", "translator_storage", "encoder_decoder", "decoder_only"]
    """How its stage is filled. These words are part of the keys of trained stages, so they cannot change."""
    tiny_shape: dict[str, Any]

    def has(self, config: Mapping[str, Any]) -> bool:
        return config.get("model_type") in self.types if self.types else bool(config.get("is_encoder_decoder"))

    def unsupported(self, config: Mapping[str, Any]) -> str | None:
        """Returns the entry of a member's config that the packed passes do not implement, if there is one."""
        for key, needed in self.needs.items():
            if config.get(key, needed) != needed:
                return f"has {key}={config[key]}; a backbone must have {needed}"
        rope = config.get("rope_scaling") or {}
        if (kind := rope.get("rope_type", rope.get("type"))) in _LENGTH_DEPENDENT_ROPE:
            return f"has {kind} rope_scaling; a backbone's positions must not depend on the length of its input"
        return None


ROBERTA = Family(
    ("roberta", "xlm-roberta"),
    {"hidden_act": "gelu", "position_embedding_type": "absolute"},
    "backbone",
    {
        "vocab_size": 2048,
        "hidden_size": 96,
        "intermediate_size": 192,
        "num_hidden_layers": 2,
        "num_attention_heads": 3,
        "max_position_embeddings": 514,
    },
)
BART = Family(
    ("plbart", "bart"),
    {"activation_function": "gelu", "tie_word_embeddings": True},
    "translator_storage",
    {"vocab_size": 2048, "d_model": 64, "max_position_embeddings": 512}
    | {f"{side}_layers": 2 for side in ("encoder", "decoder")}
    | {f"{side}_attention_heads": 4 for side in ("encoder", "decoder")}
    | {f"{side}_ffn_dim": 128 for side in ("encoder", "decoder")},
)
LLAMA = Family(
    ("llama", "qwen2", "qwen3"),
    {"hidden_act": "silu", "use_sliding_window": False, "quantization_config": None},
    "decoder_only",
    {
        "vocab_size": 2048,
        "hidden_size": 96,
        "intermediate_size": 192,
        "num_hidden_layers": 3,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 2048,
        "initializer_range": 0.1,
    },
)


def _encoder_decoder(model_type: str, **shape: Any) -> Family:
    return Family((), {}, "encoder_decoder", {"model_type": model_type, "vocab_size": 2048, **shape})


PLBART = _encoder_decoder("plbart", **BART.tiny_shape, scale_embedding=False, init_std=0.05)
T5 = _encoder_decoder("t5", d_model=64, d_kv=16, d_ff=128, num_layers=2, num_decoder_layers=1, num_heads=4)
PROPHETNET = _encoder_decoder(
    "prophetnet",
    **{"hidden_size": 64, "num_encoder_layers": 2, "num_decoder_layers": 1, "init_std": 0.05},
    **{f"num_{side}_attention_heads": 4 for side in ("encoder", "decoder")},
    **{f"{side}_ffn_dim": 128 for side in ("encoder", "decoder")},
)
