"""JavaScript's classes, and the other files that one imports."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.languages import calls, trees
from harness.languages.classes import Class
from harness.languages.entry import Callee
from harness.languages.javascript import syntax
from harness.support.files import with_includes

_IMPORT = re.compile(
    r"""^(?:import \{[^}]*\} from |const \{[^}]*\} = require\()['"](\.[^'"]*?)(?:\.m?js)?['"]\)?;?""", re.MULTILINE
)


def classes(code: str) -> Iterator[Class]:
    root = trees.parse("javascript", code).root_node
    functions = [each for each in syntax.functions_in(root) if not each.static]
    for node in trees.descendants(root, "class_declaration"):
        own = [
            each
            for each in functions
            if node in trees.ancestors(each.node) and "get" not in map(trees.text, each.node.children[:1])
        ]
        constructor = next((each for each in own if each.name == "constructor"), None)
        methods = [each for each in own if each is not constructor]
        has_fields = any(trees.descendants(node, "field_definition"))
        yield Class(
            trees.field(node, "name"),
            constructor.parameters if constructor else [],
            methods,
            constructor,
            (),
            has_fields,
        )


def program(code: str, owner: Class, methods: Sequence[Callee], prelude: str, traced: bool) -> str:
    names = json.dumps([each.name for each in methods])
    made = f"const own = new {owner.name}(...given.slice(0, -1));"
    sequence = (
        f"(...given) => {{ {made} return given.at(-1).map(([n, each]) => harness.copy(own[{names}[n]](...each))); }}"
    )
    script = syntax.as_script(syntax.without_examples(code))
    return f"{prelude}harness.run((() => {{ {script}\nreturn {sequence}; }})(), {calls.STEPS}, false);"


def bundled(path: Path) -> tuple[str, str]:
    """A file from which it imports names takes the place of that line."""
    return with_includes(path, _IMPORT, ".js"), ""
