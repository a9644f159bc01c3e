"""C++."""

from harness.languages.language import Language

LANGUAGE = Language(
    name="cpp",
    title="C++",
    suffixes=(".cpp", ".cc", ".cxx", ".hpp", ".h"),
    fences=("cpp", "c++", "cc", "cxx", "c"),
    function_nodes=("function_definition",),
    scope_nodes=("class_specifier", "struct_specifier", "namespace_definition"),
    wrapper_nodes=("template_declaration",),
    has_token_line=True,
    telltale=r"#\s?include|::|\b(?:cout|bool|unsigned|long long|sizeof|INT_M[AI][XN])\b|\bvector ?<|\bstring \w",
    has_directives=True,
)
