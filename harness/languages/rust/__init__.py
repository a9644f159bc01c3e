"""Rust."""

from harness.languages.language import Language

LANGUAGE = Language(
    name="rust",
    title="Rust",
    suffixes=(".rs",),
    fences=("rust", "rs"),
    function_nodes=("function_item",),
    scope_nodes=("impl_item", "mod_item"),
    telltale=r"\bfn\s++\w++\s*+[(<]",
)
