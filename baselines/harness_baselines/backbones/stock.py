"""Stock transformers models in and out of stage folders."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from harness.core import HarnessError, Split
from harness_baselines.backbones import sentence_piece
from harness_baselines.backbones.hub import unavailable
from harness_baselines.backbones.loading import from_pretrained

_TOKENIZER_EXAMPLES = 2000
# bart-base asks for these, which would stop `generate()` from repeating three tokens of code.
_PLAIN_DECODING = {
    "num_beams": 1,
    "no_repeat_ngram_size": 0,
    "early_stopping": False,
    "forced_bos_token_id": None,
    "forced_eos_token_id": None,
}


def download(kind: Any, name: str, revision: str | None, **options: Any) -> tuple[Any, Any, list[str]]:
    """The model, its tokenizer and the weights that the checkpoint lacks."""
    torch.manual_seed(0)  # For those.
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        model, loading = quietly(kind, name, revision=revision, output_loading_info=True, **options)
    except Exception as error:  # Each format has its own for a truncated file.
        raise unavailable(name, error) from error
    return model, tokenizer, loading["missing_keys"]


def download_whole(kind: Any, name: str, revision: str | None, **options: Any) -> tuple[Any, Any]:
    model, tokenizer, missing = download(kind, name, revision, **options)
    if missing:
        raise HarnessError(f"The backbone {name} lacks {len(missing)} weights, such as {missing[0]}.")
    return model, tokenizer


def quietly(kind: Any, name: str | Path, dtype: Any = torch.float32, **options: Any) -> Any:
    return from_pretrained(kind, name, dtype=dtype, **options)


def decode_plainly(model: Any, tokenizer: Any) -> None:
    model.config.update(_PLAIN_DECODING)
    model.generation_config = transformers.GenerationConfig(
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
        decoder_start_token_id=model.config.decoder_start_token_id,
    )
    tokenizer.clean_up_tokenization_spaces = False  # It would rewrite " ." and " ," in code.


def save(folder: Path, model: Any, tokenizer: Any, **facts: Any) -> None:
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    special = {"start": tokenizer.cls_token_id, "end": tokenizer.sep_token_id, "mask": tokenizer.mask_token_id}
    (folder / "backbone.json").write_text(json.dumps(special | facts))


def tokenizer_texts(data: Sequence[Split]) -> list[str]:
    examples = (example for split in data for example in split.examples[:_TOKENIZER_EXAMPLES])
    return [text for example in examples for text in (example.source, example.reference)]


def plbart_tokenizer(data: Sequence[Split], size: int, folder: Path) -> Any:
    """Returns a PLBART tokenizer that is trained on the data."""
    return transformers.PLBartTokenizer(str(sentence_piece.train(tokenizer_texts(data), size, folder)))


def byte_pair_tokenizer(data: Sequence[Split], size: int, folder: Path) -> Any:
    """RoBERTa's kind, trained on the data."""
    tokens, special = ByteLevelBPETokenizer(), ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    tokens.train_from_iterator(tokenizer_texts(data), vocab_size=size, special_tokens=special, show_progress=False)
    return transformers.RobertaTokenizerFast(*tokens.save_model(str(folder)))
