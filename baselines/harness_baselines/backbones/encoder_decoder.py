"""Fills the backbone stage of any transformers encoder-decoder, for summarizers and translators alike."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSeq2SeqLM, PLBartTokenizer

from harness.core import HarnessError, Split
from harness_baselines.backbones import stock
from harness_baselines.backbones.families import BART
from harness_baselines.modeling.translator import Translator
from harness_baselines.modeling.wrapped import Wrapped

FORMAT = 1
"""The version of a translator's `backbone.json`."""
_LANGUAGE_TOKENS = {"java": "__java__", "python": "__python__", "english": "__en_XX__"}


def fetch(folder: Path, name: str, revision: str | None, translates: bool = False) -> None:
    """A model that `translates` gets any language token that it lacks."""
    model, tokenizer = stock.download_whole(AutoModelForSeq2SeqLM, name, revision)
    if translates:
        vocabulary = tokenizer.get_vocab()
        if lacking := {language: token for language, token in _LANGUAGE_TOKENS.items() if token not in vocabulary}:
            _add_languages(model, tokenizer, lacking)
    save(folder, model, tokenizer, translates)


def create_random(folder: Path, shape: Mapping[str, Any], data: Sequence[Split], seed: int) -> None:
    # CodeT5 and ProphetNet-Code both have RoBERTa's kind.
    trained = stock.plbart_tokenizer if shape["model_type"] == "plbart" else stock.byte_pair_tokenizer
    tokenizer = trained(data, shape["vocab_size"], folder)
    special = {"eos_token_id": tokenizer.eos_token_id, "decoder_start_token_id": tokenizer.pad_token_id}
    config = AutoConfig.for_model(**{**shape, **special, "vocab_size": len(tokenizer)})
    torch.manual_seed(seed)
    save(folder, AutoModelForSeq2SeqLM.from_config(config), tokenizer)


def load(folder: Path, dropout: float) -> Translator | Wrapped:
    """Returns the model for summarizing. The BART family is packed."""
    config = AutoConfig.from_pretrained(folder)
    if config.model_type in BART.types and all(getattr(config, key) == value for key, value in BART.needs.items()):
        return Translator(stock.quietly(AutoModelForSeq2SeqLM, folder), dropout)
    rates = {key: dropout for key, value in config.to_dict().items() if "dropout" in key and value is not None}
    return Wrapped(stock.quietly(AutoModelForSeq2SeqLM, folder, **rates))


def save(folder: Path, model: Any, tokenizer: Any, translates: bool = False) -> None:
    """Saves the model, and the tokens that it expects around a source and before an answer."""
    end, start = tokenizer.eos_token_id, model.config.decoder_start_token_id
    languages: dict[str, int] = {}
    if isinstance(tokenizer, PLBartTokenizer):
        languages = {token.strip("_"): id for token, id in tokenizer.lang_code_to_id.items()}
        before, start = [], languages["en_XX"]
        languages["english"] = languages.pop("en_XX")
    else:
        marked = tokenizer("code", return_special_tokens_mask=True)
        before = marked.input_ids[: marked.special_tokens_mask.index(0)]
        end = marked.input_ids[-1] if marked.special_tokens_mask[-1] else end
    if translates:
        languages = {name: tokenizer.convert_tokens_to_ids(token) for name, token in _LANGUAGE_TOKENS.items()}
        start = languages["english"]
    if start is None or end is None:
        raise HarnessError("The backbone needs a decoder_start_token_id, and its tokenizer an end token.")
    if model.config.model_type == "prophetnet" and model.config.pad_token_id:
        raise HarnessError("transformers can decode with a ProphetNet only if its pad_token_id is 0.")
    stock.decode_plainly(model, tokenizer)
    stock.save(
        folder,
        model,
        tokenizer,
        format=FORMAT,
        end=end,
        before_code=before,
        before_summary=[start, *before],
        languages=languages,
    )


@torch.no_grad()
def _add_languages(model: Any, tokenizer: Any, tokens: Mapping[str, str]) -> None:
    """Adds tokens, each halfway between its language's name and </s>, from which BART's decoder learned to start."""
    names = [tokenizer.encode(f" {name.title()}", add_special_tokens=False) for name in tokens]
    tokenizer.add_tokens(list(tokens.values()), special_tokens=True)
    table = model.resize_token_embeddings(max(len(tokenizer), model.config.vocab_size), mean_resizing=False).weight
    for token, ids in zip(tokens.values(), names, strict=True):
        table[tokenizer.convert_tokens_to_ids(token)] = (table[ids].mean(0) + table[tokenizer.eos_token_id]) / 2
