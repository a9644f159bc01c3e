"""Keeps keys out of all that is stored or shown. A hidden value is replaced by a mark that tells it from another."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from harness.core import fingerprint

Hide = Callable[[str], str]

_SECRET_NAME = re.compile(
    r"(?<![a-z])(?:api-?key|(?:access|secret)?key|(?:auth|access)?token|secret|pass(?:word|wd|phrase)?|pwd|auth|"
    r"authorization|credentials?|signature|sig|cookie|bearer)s?(?![a-z])"
)
_LIKE_A_KEY = re.compile(r"\b(?:sk|pk|hf|gsk|xai|gh[pso])[-_][\w-]{12,}|(?=[A-Za-z]*+\d)\b(?!\d+\b)[A-Za-z0-9]{24,}")
_MARK = re.compile(r"\[hidden-[0-9a-f]{4}\]")
_ADDRESS = re.compile(r"https?://[^\s'\"]+")
_USUAL_SEGMENT = re.compile(
    r"|v\d{1,2}(?:alpha|beta)?\d?|api|openai|inference|compatible-mode|deployments|chat|completions"
)
_PLAIN_CHOICE = re.compile(
    r"\W*|[\d.,]{1,8}|auto|none|minimal|low|medium|high|text|json_object|json_schema|(?:en|dis)abled"
)
_NAMED_VALUE = re.compile(r"""(?P<name>[\w-]+)(?P<link>["']?(?:=|: ?)["']?(?:Bearer |Basic )?)(?P<value>[^\s"'&,}]+)""")
_SHORTEST_IN_TEXT = 8
"""A shorter value may well be a word, so it is not looked for in free text."""


def mark(secret: str) -> str:
    return secret if _MARK.fullmatch(secret) else f"[hidden-{fingerprint([secret])[:4]}]"


def shown_system(name: str) -> str:
    """Returns a system's name without keys. Only a command line can hold one."""
    prefix, _, line = name.partition(":")
    return f"command:{shown_command(line)}" if prefix == "command" and line else name


def shown_settings(system: str, settings: Mapping[str, Any], hide: Hide = mark) -> dict[str, Any]:
    shown = dict(settings)
    for name, value in settings.items():
        if name == "extra":  # Any field of a request may be a gateway's key.
            shown[name] = _shown_json(value, hide)
        elif isinstance(value, str) and name == "model" and system.startswith("command:"):
            shown[name] = shown_command(value, hide)
        elif isinstance(value, str) and value and name != "template":
            shown[name] = (
                hide(value) if _is_secret_name(name) else _ADDRESS.sub(lambda m: shown_address(m[0], hide), value)
            )
    return shown


def shown_address(address: str, hide: Hide = mark) -> str:
    """Returns the address without a user, a query, or any but the usual parts of its path."""
    scheme, slashes, rest = address.partition("://")
    place, asking, query = rest.partition("?")
    authority, *segments = place.split("/")
    user, at, host = authority.rpartition("@")
    path = [each if _USUAL_SEGMENT.fullmatch(each) else hide(each) for each in segments]
    return scheme + slashes + "/".join([(user and hide(user)) + at + host, *path]) + asking + (query and hide(query))


def shown_command(line: str, hide: Hide = mark) -> str:
    """Hides the values of environment variables and of options named like a key, and whatever looks like one."""
    try:
        words = shlex.split(line)
    except ValueError:
        words = line.split()
    shown = []
    for before, word in zip(["", *words], words, strict=False):
        if _is_secret_argument(before, word):
            shown.append(hide(word))
        elif before in ("-c", "-lc", "-S") and " " in word:  # A shell's own command line.
            shown.append(shown_command(word, hide))
        else:
            shown.append(_shown_word(word, hide))
    return (
        line
        if shown == words
        else " ".join(word if _MARK.search(word) and " " not in word else shlex.quote(word) for word in shown)
    )


def scrubber(system: str, settings: Mapping[str, Any]) -> Hide:
    """What takes this system's keys, and the environment's, out of a message."""
    secrets = {value.strip() for name, value in os.environ.items() if name != "PWD" and _is_secret_name(name)}

    def note(secret: str) -> str:
        secrets.update([secret, secret.rpartition(" ")[2]])
        return mark(secret)

    shown_settings(system, settings, note)
    found = sorted((each for each in secrets if len(each) >= _SHORTEST_IN_TEXT), key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, found)) or "(?!)")
    return lambda text: pattern.sub("[key]", text)


def answer_scrubber(system: str, settings: Mapping[str, Any]) -> Hide:
    """The same for an answer, in which a hidden value that is only a word, such as a mode's name, must stay."""
    scrub = scrubber(system, settings)
    return lambda text: text if scrub(text) == text else re.sub(r"\S*[\d_-]\S*", lambda word: scrub(word[0]), text)


def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def _is_secret_argument(option: str, word: str) -> bool:
    if option in ("-u", "--user"):  # curl's user and password.
        return bool(re.fullmatch(r"[^:/]*:.+", word))
    return option.startswith("-") and "=" not in option and _is_secret_name(option) and not word.startswith("-")


def _shown_word(word: str, hide: Hide) -> str:
    if variable := re.fullmatch(r"([A-Z_][A-Z0-9_]*)=(.+)", word, re.DOTALL):
        harmless = _PLAIN_CHOICE.fullmatch(variable[2]) and not _is_secret_name(variable[1])
        return word if harmless else f"{variable[1]}={hide(variable[2])}"
    if len(word) < 256 and "\0" not in word and "/" in word and Path(word).parent.is_dir():
        return word

    def named(match: re.Match[str]) -> str:
        secret = _is_secret_name(match["name"]) and not match["value"].isdecimal()
        return match["name"] + match["link"] + hide(match["value"]) if secret else match[0]

    word = _NAMED_VALUE.sub(named, _ADDRESS.sub(lambda match: shown_address(match[0], hide), word))
    return _LIKE_A_KEY.sub(lambda match: hide(match[0]), word)


def _shown_json(value: Any, hide: Hide, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _shown_json(each, hide, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_shown_json(each, hide, name) for each in value]
    return hide(value) if isinstance(value, str) and name != "stop" and not _PLAIN_CHOICE.fullmatch(value) else value
