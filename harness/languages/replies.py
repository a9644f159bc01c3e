"""Finds the code in what a chat model says."""

import re
import textwrap
from collections.abc import Callable, Collection

_END_TOKEN = re.compile(
    r"""(?:</s>|<eos>|<pad>|<end_of_turn>|<[|\uff5c](?:end|eot|eom|im_end|EOT)[\w▁]*[|\uff5c]>)(?![^\n"']{0,80}["'])"""
)
_BLOCK = re.compile(r"(?<!`)```++ *+([\w+#-]*+)[ \t]*\n(.*?)(?:(?<!`)```++[ \t]*+$|\Z)", re.DOTALL | re.MULTILINE)


def without_model_markup(reply: str) -> str:
    """Drops reasoning, a start token, and all that follows an end token outside a string."""
    answer = re.sub(r"\r\n?", "\n", reply).rpartition("</think>")[2]
    answer = re.sub(r"\A(?:\s*(?:<s>|</s>|<pad>|\ufeff))+[ \t]*", "", answer)
    return _END_TOKEN.split(answer, maxsplit=1)[0]


def best_block(text: str, fences: Collection[str], function_names: Callable[[str], list[str]]) -> str | None:
    """The first fenced block that defines a function, preferring those marked with the language.

    A reply that continues an open block has only the closing fence, and its code comes before it.
    """
    blocks = [(label.lower(), tidy(code)) for label, code in _BLOCK.findall(text)]
    if text.count("```") == 1 and not any(label for label, _ in blocks):
        blocks.append(("", tidy(text.partition("```")[0])))
    if not blocks:
        return None
    return max(blocks, key=lambda block: (bool(function_names(block[1])), block[0] in fences, not block[0]))[1]


def tidy(code: str) -> str:
    return textwrap.dedent(code).strip("\n")
