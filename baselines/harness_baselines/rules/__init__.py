"""A rule-based Java-to-Python translator, on tree-sitter's syntax tree."""

from harness.languages import trees
from harness.languages.forms import as_plain
from harness_baselines.rules.helpers import prelude
from harness_baselines.rules.statements import Method
from harness_baselines.rules.values import Unsupported


def translate(java: str) -> str:
    """Returns each method as a function. Code that the rules do not cover gives a comment that says why."""
    tree = trees.parse_valid("java", f"class Source {{ {as_plain('java', java)}\n}}")
    members = trees.elements(tree.root_node.children[0].child_by_field_name("body")) if tree else []
    methods = [member for member in members if member.type == "method_declaration"]
    try:
        if not methods:
            raise Unsupported("code that is not a well-formed method")
        code = "\n\n\n".join("\n".join(Method(method, methods).lines()) for method in methods)
    except (Unsupported, RecursionError) as error:
        return f"# No rule for {error}."
    return f"{prelude(code)}{code}\n"
