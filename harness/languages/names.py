"""A function's name and its words, from CodeSearchNet's tokens, in any of its languages."""

import re

_KEYWORD = r"def (?![),;=] )(?:\w+ (?:\.|::) )?|func (?:\( [^()]*\) )?(?=\w+ \()|function (?:[&*] ?)?|fn |fun "
_DECLARED = re.compile(rf"(?:^|\s)(?:{_KEYWORD})([^\s(]+)?")
_BEFORE_PARAMETERS = re.compile(r"(?<!@ )(?<![\w@$])([\w$]+) ?\(")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")


def function_name(source: str) -> str:
    """Returns the function's name, which is empty for an anonymous one."""
    head = source[:1000]
    declared, called = _DECLARED.search(head), _BEFORE_PARAMETERS.search(head)
    if declared and (not called or declared.start() <= called.start() or head.startswith(("@", "func"))):
        return declared[1] or ""
    return called[1] if called else ""


def words(text: str) -> list[str]:
    """Returns the words in lower case, with snake_case and camelCase taken apart."""
    return [word.lower() for word in _WORD.findall(text)]
