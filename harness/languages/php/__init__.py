"""PHP."""

from harness.languages.language import Language

LANGUAGE = Language(
    name="php",
    title="PHP",
    suffixes=(".php",),
    fences=("php",),
    function_nodes=("function_definition", "method_declaration"),
    anonymous_function_nodes=("arrow_function",),
    grammar_function="language_php",
    frames=("<?php {}", "<?php class A {{ {}\n}}"),
    typed=False,
)
