"""Python."""

from harness.languages.language import Language

LANGUAGE = Language(
    name="python",
    title="Python",
    suffixes=(".py",),
    fences=("python", "python3", "py"),
    function_nodes=("function_definition",),
    scope_nodes=("class_definition",),
    wrapper_nodes=("decorated_definition",),
    has_token_line=True,
    telltale=r"\bdef\s++\w++\s*+\(",
    typed=False,
    indented=True,
    has_docstrings=True,
    has_tuple_assignment=True,
)
