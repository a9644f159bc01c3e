"""What stands in the place of a prediction: an API's response, an error, a list, or tokens."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from harness.core import HarnessError
from harness.predictions.entries import Entry, Outputs

_STRING = r"""(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")"""
LIST_OF_STRINGS = re.compile(rf"\[\s*+{_STRING}(?:\s*+,\s*+{_STRING})*+\s*+\]\s*+")
_FAILED_REQUEST = re.compile(
    r"\s*+(?:\[(?:ERROR|FAILED)\]|(?:API |HTTP |Request )?(?:Error|ERROR|error)(?: code)?(?::| [45]\d\d:|$(?<=ERROR))"
    r"|(?:\w+\.)*\w+(?:Error|Exception|Timeout)(?::|\(['\"])|Traceback \(most recent call last\)|\{\s*[\"']error[\"']"
    r"|(?:HTTP(?:/[\d.]+)? )?(?:429|50[0-4]) "
    r"(?:Too Many|Internal Server|Bad Gateway|Service Un|Gateway Time|Client Error)"
    r"|Request timed out\.|Rate limit (?:reached for|exceeded[.:]))"
)
_FEWEST_TOKENS = 3
_TOKEN_IDS = re.compile(rf"\s*+(?:tensor\()?[\s\[]*+(?:-?\d++[,\s\])]*+){{{_FEWEST_TOKENS},}}+")


def text_of(value: Any) -> Any:
    """The text of a response of the chat, completions, messages or responses API, or of a transformers pipeline.

    None for a request that failed. Any other value is given back as it is.
    """
    match value:
        case {"status_code": status} if status != 200:
            return None
        case {"error": error} if error:
            return None
        case {"choices": list(choices)}:
            return list(map(text_of, choices))
        case {"content": list(parts)} | {"output": list(parts)}:
            shown = (
                part for part in parts if not (isinstance(part, dict) and part.get("type") in ("thinking", "reasoning"))
            )
            return "".join(text for text in map(text_of, shown) if isinstance(text, str))
        case {"generated_text": [*_, last]}:
            return text_of(last)
        case (
            {"body": inner} | {"message": inner} | {"text": inner} | {"generated_text": inner} | {"summary_text": inner}
        ):
            return text_of(inner)
        case {"content": text}:
            return text or ""
        case [dict(), *_]:
            return list(map(text_of, value))
    return value


def cell_value(cell: str) -> str | list[str]:
    """A table's cell holds one text, or a list of them as JSON or pandas writes it."""
    if LIST_OF_STRINGS.fullmatch(cell):
        with suppress(ValueError):
            return json.loads(cell)
        # One string at a time: the syntax tree of a long list takes a hundred times its memory.
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(text) for text in re.findall(_STRING, cell)]
    return cell


def tidied(outputs: Outputs) -> Outputs:
    """Joins lists of tokens, and takes an error message for the missing prediction that it is."""
    entries, notes = outputs.entries, outputs.notes
    if 2 * sum(bool(_TOKEN_IDS.fullmatch(text)) for each in entries for text in each.candidates[:1]) > len(entries):
        raise HarnessError(f"{outputs.origin} holds token ids. Decode them with the model's tokenizer.")
    if _are_tokens(entries):
        entries = [
            each._replace(candidates=[" ".join(each.candidates)]) if each.candidates else each for each in entries
        ]
        notes = (*notes, "lists of tokens were joined")
    if failed := {
        row for row, each in enumerate(entries) if each.candidates and _FAILED_REQUEST.match(each.candidates[0])
    }:
        entries = [
            each._replace(candidates=[], place=f"{each.place}, which is an error message") if row in failed else each
            for row, each in enumerate(entries)
        ]
    return outputs._replace(entries=entries, notes=notes)


def _are_tokens(entries: Sequence[Entry]) -> bool:
    """Ranked summaries or functions have spaces in them."""
    lists = [each.candidates for each in entries if each.candidates]
    many = sum(map(len, lists)) >= _FEWEST_TOKENS * len(lists) > 0
    varied = many and any(len(set(own)) >= _FEWEST_TOKENS for own in lists)
    return varied and 20 * sum(" " in text.strip() for own in lists for text in own) < sum(map(len, lists))
