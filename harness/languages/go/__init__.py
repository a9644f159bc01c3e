"""Go."""

from harness.languages.language import Language

LANGUAGE = Language(
    name="go",
    title="Go",
    suffixes=(".go",),
    fences=("go", "golang"),
    function_nodes=("function_declaration", "method_declaration"),
    telltale=r"\bfunc\s++\w++\s*+\(",
)
