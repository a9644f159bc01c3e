"""What a model writes around its answer: reasoning, special tokens, tags, JSON and the marks of subwords."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from harness.languages import LANGUAGES

LONGEST_ANSWER = 50_000
LANGUAGE_NAMES = "|".join(rf"{name}\d?|{re.escape(each.title.lower())}" for name, each in LANGUAGES.items())

_LITERAL = r""""(?:\\.|[^"\\\n]){0,200}+"|'(?:\\.|[^'\\\n]){0,200}+'"""
_SPECIAL = (
    r"</?s>|<(?:pad|bos|eos|EOT|end_of_turn|start_of_turn|extra_id_\d+|file_sep|fim_[a-z]+)>|\[(?:CLS|SEP|PAD)\]"
    r"|<[|\uff5c][\w▁ ]{1,40}[|\uff5c]>"
)
_TURN = r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>|<[|\uff5c])"
# Decoding without special tokens leaves each turn's role before a line break.
_ASKING = re.compile(rf"(?:\s|{_SPECIAL})*?(?:{_TURN}(?i:system|user)\b|\[INST\]|(?:system|user)\n)")
_ANSWERING = re.compile(
    rf"{_TURN}(?i:assistant|model)\b(?:[|\uff5c]>|<\|end_header_id\|>)?|\[/INST\]"
    r"|(?:(?m:^)(?:assistant|model)\n|(?<=\S)assistant\n\n)(?=\s*+\S)"
)
_OPENING = re.compile(rf"(?:\s*+(?:{_ANSWERING.pattern}|{_SPECIAL}|\ufeff|__(?:{LANGUAGE_NAMES}|en_XX)__(?= )))++ ?")
_REASONING = r"(?:seed:)?think(?:ing)?|thoughts?|reasoning|reflection|analysis|scratchpad"
_REASONING_START = re.compile(rf"<(?:{_REASONING})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>", re.IGNORECASE)
_REASONING_END = re.compile(rf"</(?:{_REASONING})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>", re.IGNORECASE)
_FINAL_CHANNEL = re.compile(r"<\|channel\|>final[^\n]{0,40}?<\|message\|>|(?<=\S)assistantfinal")
_TAGS = (
    r"(?:final[_ ]?)?answer|final|solution|output|result|response|translation|translated_code|summary"
    rf"|{LANGUAGE_NAMES}"
)
_TAG = re.compile(rf"<(/?)({_TAGS}|code|pre)(?: [^<>\n]{{0,80}})?>|\[(/?)({_TAGS}|code|ans)\]", re.IGNORECASE)
_BEFORE_JSON = re.compile(r"\s*+(?:[^\n(){}]*:\s++)?(?=(?:\[\s*+)?\{)")
_ANSWER_KEYS = re.compile(rf"code|function|docstring|description|{_TAGS}", re.IGNORECASE)


def final_answer(reply: str) -> str:
    """What follows any reasoning, without special tokens, up to the end token. Empty if the reasoning never ended."""
    text = re.sub(r"\r\n?", "\n", reply)
    if _ASKING.match(text, 0, 1000):  # A whole conversation.
        text = _ANSWERING.split(text)[-1].removeprefix(" ")
    if len(channels := _FINAL_CHANNEL.split(text)) > 1:
        text = channels[-1]
    elif "<|channel|>analysis" in text:
        return ""
    *thoughts, text = _REASONING_END.split(text)
    if thoughts and not _without_opening(text).strip() and _REASONING_START.search(thoughts[0]):
        text = _REASONING_START.split(thoughts[0])[0]  # It answered first.
    text = _without_opening(text)[:LONGEST_ANSWER]
    end = next(outside_literals(rf"(?!<s>)(?:{_SPECIAL})|(?i:{_REASONING_START.pattern})", text), None)
    return text[: end.start()] if end else text


def _without_opening(text: str) -> str:
    return text[opening.end() :] if (opening := _OPENING.match(text)) else text


def outside_literals(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """The pattern's matches that are not inside a quoted string."""
    return (match for match in re.finditer(rf"(?P<literal>{_LITERAL})|{pattern}", text) if not match["literal"])


def tagged(text: str) -> list[str]:
    """The contents of the innermost pairs of tags such as <answer> or [PYTHON]. The last may lack its closing tag."""
    parts, opened = [], None
    for tag in _TAG.finditer(text):
        name = (tag[2] or tag[4]).lower()
        if not (tag[1] or tag[3]):
            if not text[max(0, tag.start() - 80) : tag.start()].rpartition("\n")[2].strip() or _closes(text, tag):
                opened = name, tag.end()
        elif opened and opened[0] == name:
            content = text[opened[1] : tag.start()].strip("\n").removeprefix("<![CDATA[").removesuffix("]]>")
            is_html = name in ("code", "pre") and "<" not in content
            parts.append(html.unescape(content) if is_html and re.search("&(?:lt|gt|amp|quot);", content) else content)
            opened = None
    return [*parts, text[opened[1] :]] if opened else parts


def _closes(text: str, tag: re.Match[str]) -> bool:
    """Whether the tag is closed. If not, it may be code such as `a[result]` or `List<Result>`."""
    return (f"</{tag[2]}>" if tag[2] else f"[/{tag[4]}]") in text


def json_answer(text: str) -> str | None:
    """Returns a JSON string's text, or an object's field that is named like an answer, or else its longest text."""
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith('"') and "\\" in text:
            return json.loads(text, strict=False)
        if start := _BEFORE_JSON.match(text):
            texts = list(_json_texts(json.loads(text[start.end() :], strict=False)))
            named = [value for key, value in texts if _ANSWER_KEYS.search(key)]
            return max(named or [value for _, value in texts], key=len, default=None)
    return None


def _json_texts(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Yields the strings at any depth, each after the nearest key."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _json_texts(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _json_texts(inner, key)


def joined_subwords(text: str) -> str:
    """Joins the subwords of a line that still has fastBPE's, SentencePiece's, GPT-2's or WordPiece's marks."""
    if "\n" in text.strip():
        return text
    if text.lstrip().startswith("▁"):  # Tokenized code has this mark too, but never at its start.
        return text.replace(" ", "").replace("▁", " ").strip()
    if text.count(" Ġ") > 1:
        return text.replace(" ", "").replace("Ġ", " ").replace("Ċ", "\n").strip()
    if re.search(r"\w@@ \w", text):
        return f"{text} ".replace("@@ ", "").strip()
    return re.sub(r"(?<=\w) ##(?=\w)", "", text)
