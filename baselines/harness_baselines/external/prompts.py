"""What a model is asked, with which solved examples, and what is taken from its reply."""

import random
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from harness.core import Example, Prediction, Task, Turn, fingerprint
from harness.languages import TRANSLATABLE, language_title
from harness.languages.entry import function_names
from harness.predictions.replies.code import code_in
from harness.predictions.replies.summary import summary_in
from harness_baselines.external.settings import PromptSettings
from harness_baselines.retrieval import Index
from harness_baselines.system import Setup

SUMMARIZE = "Summarize this {language} function in one short sentence.\n\n{source}\n\nSummary:"
TRANSLATE = (
    "Translate this {language} function into {target}. Reply with only the {target} function.\n\n{source}\n\n{target}:"
)


def repair_request(feedback: str, task: Task) -> str:
    target = language_title(str(task.target))
    return f"That translation is wrong. {feedback}\n\nReply with only the whole corrected {target} code."


class Reply(NamedTuple):
    text: str
    cut_off: bool
    prompt_tokens: int | None
    completion_tokens: int | None
    details: Mapping[str, Any] = {}
    """More fields for the example's row."""


class Prompts:
    def __init__(self, setup: Setup[Any]) -> None:
        self.task, self.seed = setup.task, setup.seed
        self.settings: PromptSettings = setup.settings
        self.template = self.settings.template or self.task.template or (TRANSLATE if self.task.target else SUMMARIZE)
        self.identity = setup.identity | {"template": self.template, "replies": 2}
        self._declarations = (
            setup.corpus.declarations(self.task) if "{declaration}" in self.template and self.task.template else {}
        )
        self._solved: Sequence[Example] = ()
        if self.settings.shots:
            solved = setup.corpus.solved(
                self.task, self.settings.shot_split or ("valid" if self.task.target else "train")
            )
            self._solved, self.identity["shots"] = solved.examples, solved.fingerprint
        self._index = Index(self._solved)

    def shots(self, source: str) -> list[Example]:
        """The nearest last. The function itself is never one, even when its own split is scored."""
        count = self.settings.shots
        if count and self.settings.shot_choice == "bm25":
            return self._index.nearest(source, count)[::-1]
        rng = random.Random(fingerprint([self.seed, source]))
        drawn = rng.sample(self._solved, min(2 * count, len(self._solved)))
        return [example for example in drawn if example.source != source][:count]

    def messages(self, source: str, shots: Sequence[Example], earlier: Sequence[Turn] = ()) -> list[dict[str, str]]:
        """`earlier` are the model's wrong translations of the source."""
        turns = [{"role": "system", "content": self.settings.system_prompt}] if self.settings.system_prompt else []
        for example in shots:
            turns += [
                {"role": "user", "content": self._asked(example.source)},
                {"role": "assistant", "content": example.reference},
            ]
        turns.append({"role": "user", "content": self._asked(source)})
        for reply, feedback in earlier:
            turns += [
                {"role": "assistant", "content": reply},
                {"role": "user", "content": repair_request(feedback, self.task)},
            ]
        return turns

    def text(self, source: str, shots: Sequence[Example], earlier: Sequence[Turn] = ()) -> str:
        """Returns the prompt for a model that only continues text."""
        endings = {"user": "\n" if self.task.target else " ", "assistant": "\n\n", "system": "\n\n"}
        return "".join(
            turn["content"] + endings[turn["role"]] for turn in self.messages(source, shots, earlier)
        ).rstrip(" ")

    def prediction(self, replies: Sequence[Reply], continued: bool = False, **details: Any) -> Prediction:
        """`continued` says that the model only continued a text, and had no turns of a chat."""
        texts = [self._up_to_its_end(reply.text, continued) for reply in replies]
        candidates = [text.strip("\n") if self.task.target else summary_in(text).strip() for text in texts]
        cut_off = any(reply.cut_off and text == reply.text for reply, text in zip(replies, texts, strict=True))
        if candidates[0] != replies[0].text.strip():
            details["reply"] = replies[0].text
        for name in ("prompt_tokens", "completion_tokens"):
            if None not in (counts := [getattr(reply, name) for reply in replies]):
                details[name] = sum(counts)
        details |= {name: value for reply in replies for name, value in reply.details.items()}
        return Prediction(candidates, {"cut_off": cut_off, **details})

    def _asked(self, source: str) -> str:
        return self._filled(self.template, source)

    def _filled(self, template: str, source: str) -> str:
        """Other braces stay as they are."""
        values = {
            "source": source,
            "language": language_title(self.task.language),
            "target": language_title(self.task.target or "english"),
            "declaration": self._declarations.get(source, "").rstrip("\n") if self._declarations else "{declaration}",
        }
        return re.sub(r"\{(source|language|target|declaration)\}", lambda match: values[match[1]], template)

    def _up_to_its_end(self, reply: str, continued: bool) -> str:
        """A model may go on to ask itself the next question. Code is extracted when it is scored."""
        if continued and self.template.count("```") % 2:  # The template opened the answer's block.
            return reply.partition("\n```")[0]
        opening = self._filled(self.template.partition("{source}")[0], "").strip()
        # In a chat, a template's opening fence is no sign of that: the answer has fences of its own.
        if opening and (continued or not opening.startswith(("```", "~~~"))):
            starts = (match.start() for match in re.finditer(rf"\n{re.escape(opening)}(?!\w)", reply))
            reply = reply[: next((start for start in islice(starts, 10) if self._is_answered(reply[:start])), None)]
        return reply

    def _is_answered(self, text: str) -> bool:
        if self.task.target in TRANSLATABLE and not self.task.template:
            return bool(function_names(self.task.target, code_in(text, self.task.target)))
        return bool(text.strip()) and not text.rstrip().endswith(":")
