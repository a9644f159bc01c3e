"""Whole Java programs, and test code."""

import json
import re

from harness.languages import trees
from harness.languages.functions import functions_of
from harness.languages.java import LANGUAGE, syntax
from harness.languages.java.driver import IMPORTS

_JOIN = """for (Thread each : Thread.getAllStackTraces().keySet())
    if (!each.isDaemon() && each.getId() > Thread.currentThread().getId()) each.join();"""


def whole(code: str, ending: str = "") -> str:
    """All classes share one file, so none may be public. The last `main` is the one that runs."""
    imports, root = syntax.imports(code), trees.parse("java", code := syntax.without_imports(code)).root_node
    mains = [each for each in functions_of("java", root) if each.name == "main" and each.scopes]
    owner = ".".join(trees.field(scope, "name") for scope in mains[-1].scopes) if mains else "Main"
    classes = [node for node in root.children if node.type in LANGUAGE.scope_nodes]
    words = [word for node in classes for word in node.children[0].children if word.type == "public"]
    code = trees.edited(code, [(word.start_byte, word.end_byte, "") for word in words])
    thrown = "Throwable" if "Throwable" in code else "Exception"
    waiting = _JOIN if re.search(r"\bThread\b", code) else ""
    main = (
        f"public static void main(String[] arguments) throws {thrown} {{ {owner}.main(arguments); {waiting} {ending} }}"
    )
    return f"{imports}{code}\nclass TestScript {{ {main} }}"


def with_test(code: str, test: str, ending: str) -> str:
    """Test code is a class with a `main`, or statements. A bare function goes into the class that the test names."""
    imports, code, test = syntax.imports(f"{code}\n{test}"), syntax.without_imports(code), syntax.without_imports(test)
    owner = next(iter(re.findall(r"\bnew (Solution)\(|\b(Solution)\.", test)), None) and "Solution"
    classes = re.findall(r"\bclass (\w+)", code)
    is_bare = any(len(each.owners) == 1 for each in syntax.callees(code))
    if owner and owner not in classes:
        code = f"class {owner} {{ {code}\n}}" if is_bare or not classes else re.sub(rf"\b{classes[0]}\b", owner, code)
        is_bare = False
    code = re.sub(r"\bclass Main\b", "class Main_", code)
    if not re.search(r"\bvoid\s+main\b", test):
        test = f"class Main {{ public static void main(String[] arguments) throws Exception {{ {test}\n}} }}"
    if is_bare:  # The test calls it by its name alone.
        members = re.sub(r"^(\s*)(?!.*\bstatic\b)(?=\w)", r"\1static ", code, count=1)
        code, test = "", re.sub(r"\{", lambda _: f"{{ {members}\n", test, count=1)
    return whole(
        f"{IMPORTS}{imports}{code}\n{test}\nclass Asserting {{}}", f"System.out.println({json.dumps(ending)});"
    )
