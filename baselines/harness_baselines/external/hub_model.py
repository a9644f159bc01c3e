"""Replies of sequence-to-sequence, causal and chat models: packed for a Llama or a Qwen, else from `generate()`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig

from harness.core import Conversation, HarnessError, Prediction, Turn, fingerprint
from harness.support.parallel import batched
from harness.support.terminal import log
from harness_baselines.backbones.families import LLAMA
from harness_baselines.backbones.hub import PinnedModel, unavailable
from harness_baselines.backbones.loading import from_pretrained
from harness_baselines.external.prompts import Prompts, Reply
from harness_baselines.external.settings import HubSettings
from harness_baselines.modeling.causal import CausalLM
from harness_baselines.modeling.generation import generate
from harness_baselines.modeling.hardware import Hardware, is_out_of_memory
from harness_baselines.modeling.search import Sampling, Search

_SPECIAL_IDS = ("bos_token_id", "eos_token_id", "decoder_start_token_id", "forced_bos_token_id")
_LEAST_PROMPT = 16
_REASONING_TOKENS = 8192


class HubModel:
    def __init__(self, model: PinnedModel, settings: HubSettings, prompts: Prompts) -> None:
        self.settings, self.prompts = settings, prompts
        self.hardware = Hardware.detect(settings.precision, packed=False)
        options = {"revision": model.revision, "trust_remote_code": settings.trust_remote_code}
        try:
            config = AutoConfig.from_pretrained(model.name, **options)
            kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
            self.tokenizer = AutoTokenizer.from_pretrained(model.name, **options)
            self.model, loading = from_pretrained(
                kind, model.name, dtype=self.hardware.dtype, output_loading_info=True, **options
            )
        except Exception as error:  # Each format has its own for a truncated file.
            if "trust_remote_code" in str(error):
                raise HarnessError(
                    f"{model.name} needs its own code. If you trust it, --set trust_remote_code=true."
                ) from None
            raise unavailable(model.name, error) from error
        if missing := loading["missing_keys"]:
            raise HarnessError(f"{model.name} cannot generate: it lacks {len(missing)} weights, such as {missing[0]}.")
        facts, own_code = config.to_dict(), not type(self.model).__module__.startswith("transformers.")
        self.packed = LLAMA.has(facts) and not LLAMA.unsupported(facts) and not own_code
        self.chats = bool(settings.chat and self.tokenizer.chat_template)
        self.causal = not config.is_encoder_decoder
        self.generation = self._generation()
        self.room = self._room()

    def predict(self, sources: Sequence[str]) -> Iterator[tuple[int, Prediction]]:
        return self.answer(list(map(Conversation, sources)))

    def answer(self, conversations: Sequence[Conversation]) -> Iterator[tuple[int, Prediction]]:
        prompts, truncated = zip(*starmap(self._fitted, conversations), strict=True)
        for row, outputs in self._searched(prompts) if self.packed else self._generated(prompts):
            replies = [self._reply(ids, 0 if number else len(prompts[row])) for number, ids in enumerate(outputs)]
            yield row, self.prompts.prediction(replies, not self.chats, source_truncated=truncated[row])

    def _searched(self, prompts: Sequence[list[int]]) -> Iterator[tuple[int, list[list[int]]]]:
        """Yields each prompt's index and outputs, from the harness's own search. A sample is a search of its own."""
        s, steps = self.settings, self.generation.max_new_tokens
        model = CausalLM(self.model).eval()
        model.compute_in(self.hardware.dtype)
        end, *other_ends = self.generation.eos_token_id or [-1]
        sampling, copies = Sampling(s.temperature, s.top_p) if s.samples else None, s.samples or 1
        search = Search(end, steps, s.beam, s.beam, s.length_penalty, other_ends=tuple(other_ends), sampling=sampling)
        sources = [ids for prompt in prompts for ids in [np.array(prompt[:-1], np.int64)] * copies]
        starts = [prompt[-1] for prompt in prompts for _ in range(copies)]
        hardware = replace(self.hardware, graphs=self.hardware.on_gpu)
        most = s.batch_size and max(1, s.batch_size // s.beam)
        self._seed(prompts)
        found = generate(model.to(hardware.device), sources, starts, search, hardware, most)
        for own in batched(found, copies):  # The copies of a prompt come one after another.
            yield own[0][0] // copies, [[*ids, end][:steps] for _, hypotheses in own for ids in hypotheses]

    def _generated(self, prompts: Sequence[list[int]]) -> Iterator[tuple[int, list[list[int]]]]:
        """The same from `generate()`. Longest first, so that memory runs out early if it will."""
        self.model.to(self.hardware.device)
        waiting = sorted(range(len(prompts)), key=lambda row: -len(prompts[row]))
        sequences = self.settings.batch_size or (128 if self.hardware.on_gpu else 8)
        size = max(1, sequences // self.generation.num_return_sequences)
        while rows := waiting[:size]:
            replies = self._generate([prompts[row] for row in rows])
            if replies is None:
                if len(rows) == 1:
                    raise HarnessError("One prompt does not fit in memory. Lower max_prompt_tokens, beam or samples.")
                size = len(rows) // 2
                log(f"Out of memory; going on with batches of {size}", "yellow")
                continue
            waiting = waiting[size:]
            yield from zip(rows, replies, strict=True)

    def _seed(self, prompts: Sequence[list[int]]) -> None:
        torch.manual_seed(int(fingerprint([self.prompts.seed, *prompts])[:15], 16))

    def _generation(self) -> Any:
        """Returns how to generate. The model's own preferences are dropped, but for its special tokens."""
        s, task, tokenizer = self.settings, self.prompts.task, self.tokenizer
        ids = {name: getattr(self.model.generation_config, name) for name in _SPECIAL_IDS}
        listed = ids["eos_token_id"] if isinstance(ids["eos_token_id"], list) else [ids["eos_token_id"]]
        ids["eos_token_id"] = [each for each in dict.fromkeys([*listed, tokenizer.eos_token_id]) if each is not None]
        ids["pad_token_id"] = next(
            each for each in (tokenizer.pad_token_id, *ids["eos_token_id"], 0) if each is not None
        )
        if self.model.config.model_type == "plbart":
            ids["decoder_start_token_id"] = self._set_plbart_languages(ids["decoder_start_token_id"])
        sampling = {"do_sample": True, "temperature": s.temperature, "top_p": s.top_p, "top_k": 0}
        search = (
            sampling if s.samples else {"num_beams": s.beam, "length_penalty": s.length_penalty} if s.beam > 1 else {}
        )
        reasons = self.chats and "<think>" in str(tokenizer.chat_template)
        room_to_reason = min(_REASONING_TOKENS, self._positions // 2) if reasons else 0
        steps = s.max_new_tokens or (512 if task.target else 64) + room_to_reason
        return GenerationConfig(max_new_tokens=steps, num_return_sequences=s.samples or s.beam, **ids, **search)

    def _set_plbart_languages(self, own_start: int | None) -> int:
        """Gives the decoder's first token.

        PLBART's authors fine-tune with language tokens only where the checkpoint has one for the source's language.
        Otherwise both sides are plain: the source ends with </s>, and the decoder starts from it.
        """
        task, tokenizer = self.prompts.task, self.tokenizer
        if f"__{task.language}__" in tokenizer.lang_code_to_id:
            tokenizer.src_lang = f"__{task.language}__"
            return tokenizer.convert_tokens_to_ids(f"__{task.target or 'en_XX'}__")
        tokenizer.src_lang = None
        return tokenizer.eos_token_id if own_start is None else own_start

    @property
    def _positions(self) -> int:
        return getattr(self.model.config, "max_position_embeddings", None) or self.tokenizer.model_max_length

    def _room(self) -> int:
        positions, steps = self._positions, self.generation.max_new_tokens
        room = min(self.settings.max_prompt_tokens, positions - steps * self.causal)
        if room < _LEAST_PROMPT or steps > positions:
            raise HarnessError(
                f"The model has {positions} positions, too few for {steps} new tokens. Lower max_new_tokens."
            )
        return room

    def _fitted(self, source: str, turns: Sequence[Turn] = ()) -> tuple[list[int], bool]:
        """The prompt, and whether the source was cut for it to fit."""
        shots, shown = self.prompts.shots(source), source
        while len(ids := self._encoded(shown, shots, turns)) > self.room:
            if turns and not shots:
                turns = turns[1:]
                continue
            if not shots and not shown:
                raise HarnessError(f"The template alone has more than the {self.room} tokens that a prompt may have.")
            shots, shown = (shots[1:], shown) if shots else ([], shown[: len(shown) * self.room // len(ids) * 19 // 20])
        return ids, shown != source

    def _encoded(self, source: str, shots: Sequence[Any], turns: Sequence[Turn] = ()) -> list[int]:
        if self.chats:
            text = self.tokenizer.apply_chat_template(
                self.prompts.messages(source, shots, turns), add_generation_prompt=True, tokenize=False
            )
            return self.tokenizer(text, add_special_tokens=False, verbose=False).input_ids
        return self.tokenizer(
            self.prompts.text(source, shots, turns), verbose=False, split_special_tokens=True
        ).input_ids

    def _generate(self, prompts: Sequence[list[int]]) -> list[list[list[int]]] | None:
        """Returns each prompt's outputs, or None if memory ran out."""
        width, count = max(map(len, prompts)), self.generation.num_return_sequences
        ids, mask = (
            torch.full((len(prompts), width), self.generation.pad_token_id),
            torch.zeros(len(prompts), width, dtype=torch.long),
        )
        for row, own in enumerate(prompts):
            places = slice(width - len(own), None) if self.causal else slice(len(own))
            ids[row, places], mask[row, places] = torch.tensor(own), 1
        self._seed(prompts)
        try:
            inputs = {"input_ids": ids.to(self.hardware.device), "attention_mask": mask.to(self.hardware.device)}
            outputs = self.model.generate(**inputs, generation_config=self.generation, use_model_defaults=False)
        except (RuntimeError, MemoryError) as error:
            if is_out_of_memory(error):
                return None
            raise
        return outputs[:, width if self.causal else 1 :].unflatten(0, (-1, count)).tolist()

    def _reply(self, ids: list[int], prompt_tokens: int) -> Reply:
        end = next((place for place, id in enumerate(ids) if id in self.generation.eos_token_id), None)
        text = self.tokenizer.decode(ids[:end], skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return Reply(text, end is None, prompt_tokens, len(ids[:end]))
