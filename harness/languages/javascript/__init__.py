"""JavaScript."""

from harness.languages.language import Language

LANGUAGE = Language(
    name="javascript",
    title="JavaScript",
    suffixes=(".js", ".mjs", ".cjs", ".jsx"),
    fences=("javascript", "js"),
    function_nodes=("function_declaration", "generator_function_declaration", "method_definition"),
    anonymous_function_nodes=("function_expression", "arrow_function", "generator_function"),
    frames=("class A {{ {}\n}}",),
    telltale=r"\bfunction\b[\s\w]*+\(|\b(?:const|let)\s++\w++\s*+=\s*+\([^()]*+\)\s*+=>",
    typed=False,
)
