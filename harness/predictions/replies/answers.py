"""The code in a reply to a task that wants a whole program, or that gives the start of its answer."""

import re

from harness.core import Declaration, Task
from harness.languages import LANGUAGES, TOKENIZED, TRANSLATABLE, braces, tokens, trees
from harness.languages.entry import function_names
from harness.predictions.replies.code import code_in
from harness.predictions.replies.markdown import blocks
from harness.predictions.replies.markup import LONGEST_ANSWER, final_answer


def answer_in(reply: str, task: Task, declaration: Declaration | None) -> str:
    assert task.target
    if declaration:
        return _function_in(reply, task.target, declaration)
    return _program_in(reply, task.target) if task.whole_programs else code_in(reply, task.target)


def _program_in(reply: str, language: str) -> str:
    """A program need not define a function. Of several fenced blocks, the longest is the likeliest to be all of it."""
    text = _without_markup(reply)
    if language in TOKENIZED and tokens.is_tokenized(text):
        return text.strip()
    fenced = [block for block in blocks(text) if block.kind == "fence"]
    if _parses(language, text) or (not fenced and not function_names(language, text)):
        return text.strip("\n")
    own = [block for block in fenced if block.label in LANGUAGES[language].fences] or fenced
    return max((block.text for block in reversed(own)), key=len) if own else code_in(reply, language)


def _function_in(reply: str, language: str, declaration: Declaration) -> str:
    """Returns a whole function as it is, and a body with the declaration before it."""
    code, text = code_in(reply, language), _without_markup(reply)
    if (fenced := re.search(r"^```\w*\n(.*?)(?:^```|\Z)", text, re.DOTALL | re.MULTILINE)) and fenced[1].strip():
        text = fenced[1] if not _parses(language, _closed(language, declaration.text, text)) else text
    continued, names = _closed(language, declaration.text, text.partition("\n```")[0]), function_names(language, code)
    first_line = text.strip().partition("\n")[0]
    restarts = declaration.name in names and bool(
        re.search(rf"\b(?:def|fn|func|function|const) {declaration.name}\b", first_line)
    )
    if restarts or not text.strip():
        return code
    is_whole = declaration.name in names or (names and _parses(language, code))
    return code if is_whole and not _parses(language, continued) else continued or code


def _closed(language: str, head: str, body: str) -> str:
    """Returns the head and any body, without what a model wrote on after the function, unless that is valid too."""
    if LANGUAGES[language].indented:
        if not re.match(r"\s*?^[ \t]+\S", body, re.MULTILINE):
            return ""
        end = re.search(r"^[^\s#]", body, re.MULTILINE)
        cut = head + body[: end.start() if end else None]
    else:
        cut = head + braces.up_to_the_closing_brace(head, body)
    return (head + body if _parses(language, head + body) else cut).rstrip()


def _without_markup(reply: str) -> str:
    """The first line keeps its indentation."""
    reply = re.sub(r"\r\n?", "\n", reply[:LONGEST_ANSWER])
    answer = final_answer(reply)
    start = reply.find(answer) if answer else -1
    return reply[len(reply[:start].rstrip(" \t")) : start] + answer if start > 0 else answer


def _parses(language: str, code: str) -> bool:
    if language not in TRANSLATABLE:
        return True
    root = trees.parse(language, code).root_node
    return bool(code) and not root.has_error and not (LANGUAGES[language].indented and code.rstrip().endswith(":"))
