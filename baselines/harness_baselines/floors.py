"""What can be scored with no model at all. Each template is the best of `harness_experiments.templates` on valid."""

from collections.abc import Callable

from harness.core import Task
from harness.languages.names import function_name, words

FLOOR = "floor"
TEMPLATES = {  # For `constant` and for `name`. Any other language gets Ruby's, whose valid split was the largest.
    "ruby": ("Create a new instance to the list .", "{first} a {rest} ."),
    "javascript": ("Returns the value .", "{first} a {rest} ."),
    "go": ("Returns a list of all to the list .", "{name} returns the {rest} to the list ."),
    "python": ("Returns a list of all to the list .", "{first} the {rest} ."),
    "java": ("Create a new instance of the object .", "{first} a {rest} for the given value ."),
    "php": ("Returns the value .", "{first} the {rest} ."),
}


def constant(task: Task, source: str) -> str:
    return TEMPLATES.get(task.language, TEMPLATES["ruby"])[0]


def name(task: Task, source: str) -> str:
    return from_name(TEMPLATES.get(task.language, TEMPLATES["ruby"])[1], source)


def copy(task: Task, source: str) -> str:
    return source


def from_name(template: str, source: str) -> str:
    own = function_name(source)
    first, *rest = words(own) or [""]
    return " ".join(template.format(name=own, words=" ".join([first, *rest]), first=first, rest=" ".join(rest)).split())


def floors_of(task: Task) -> list[Callable[[Task, str], str]]:
    """Returns the floors that need nothing but the sources."""
    return [copy] if task.target else [constant, name]
