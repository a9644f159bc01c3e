"""Models of the papers' shapes. Their weights are random, and the same in every process."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import PLBartConfig, PLBartForConditionalGeneration, RobertaConfig, RobertaForMaskedLM

from harness_baselines.modeling.masked_lm import MaskedLM
from harness_baselines.modeling.summarizer import Summarizer
from harness_experiments import reference
from harness_experiments.speed import measuring
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement

ON_GPU = torch.cuda.is_available()
LANGUAGE_TOKENS = {"java": 50265, "python": 50266, "english": 50267}
_SMALL_ROBERTA = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 128}
_SMALL_BART = {"d_model": 64} | {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in (("layers", 2), ("attention_heads", 2), ("ffn_dim", 128))
}


def isolated(side: Any, *arguments: Any, **options: Any) -> Measurement:
    """Importing the libraries may start CUDA, which does not survive a fork."""
    return measuring.isolated(side, *arguments, preload=None if ON_GPU else __name__, **options)


def roberta_shape(bench: Bench) -> dict[str, Any]:
    return reference.CODEBERT | bench.size({}, _SMALL_ROBERTA)


def summarizer(bench: Bench, adapters: Sequence[str], dropout: float = 0.1) -> Summarizer:
    torch.manual_seed(0)
    decoder = bench.size({}, {"layers": 1, "feed_forward": 128})
    model = reference.summarizer(roberta_shape(bench), adapters, dropout=dropout, **decoder)
    enlarge_embeddings(model.encoder)
    return model


def masked_lm(bench: Bench, dropout: float = 0.1) -> Any:
    torch.manual_seed(0)
    config = RobertaConfig(**roberta_shape(bench), hidden_dropout_prob=dropout, attention_probs_dropout_prob=dropout)
    model = MaskedLM(RobertaForMaskedLM(config), train_head=True)
    model.encoder.add_adapter("ruby", 16)
    model.encoder.stock.set_active_adapters("ruby")
    model.encoder.train_only("adapter")
    enlarge_embeddings(model.encoder)
    return model


def enlarge_embeddings(encoder: Any) -> None:
    """To a pretrained model's size. Otherwise all logits are near 0, and a wrong model's loss is the right one's."""
    torch.nn.init.normal_(encoder.word_embeddings, std=0.1)


def plbart(bench: Bench, dropout: float = 0.1, **changes: Any) -> Any:
    torch.manual_seed(0)
    changes |= bench.size({}, _SMALL_BART) | {"dropout": dropout, "attention_dropout": dropout}
    return PLBartForConditionalGeneration(PLBartConfig(vocab_size=50268, forced_eos_token_id=None, **changes))
