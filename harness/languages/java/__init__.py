"""Java."""

from harness.languages.language import Language

LANGUAGE = Language(
    name="java",
    title="Java",
    suffixes=(".java",),
    fences=("java",),
    function_nodes=("method_declaration", "constructor_declaration"),
    scope_nodes=("class_declaration", "interface_declaration", "enum_declaration", "record_declaration"),
    frames=("class A {{ {}\n}}",),
    has_token_line=True,
    telltale=r"\b(?:public\s++static|boolean|String)\b|\b(?:System|Math|Integer|Arrays)\s*+\.|\[ ?\] ?\w",
    ignored_modifier="public",
)
