"""A few translation problems for the demo, with test scripts shaped like TransCoder's."""

import json
import re
import tomllib
from importlib.resources import files
from typing import Any

from harness.languages import LANGUAGES
from harness.languages.entry import function_names

_TYPES = {
    "java": {int: "int[]", str: "String[]", list: "int[][]"},
    "cpp": {int: "vector<int>", str: "vector<string>", list: "vector<vector<int>>"},
}
_SCRIPTS = {
    "python": """{gold}
#TOFILL
param = {inputs}
n_success = 0
for row in param:
    n_success += f_filled(*row) == f_gold(*row)
print("#Results: %i, %i" % (n_success, {count}))
""",
    "java": """import java.util.*;
import javafx.util.Pair;
class Sample {{
{gold}
//TOFILL
public static void main(String args[]) {{
    int n_success = 0; {columns}
    for (int i = 0; i < {count}; ++i)
        if({check})
            n_success += 1;
    System.out.println("#Results:" + n_success + ", " + {count});
}}
}}
""",
    "cpp": """#include <bits/stdc++.h>
using namespace std;
{gold}
//TOFILL
int main() {{
    int n_success = 0; {columns}
    for (int i = 0; i < {count}; ++i)
        if({check})
            n_success += 1;
    cout << "#Results:" << " " << n_success << ", " << {count};
}}
""",
}


def _problems() -> list[dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("problems.toml").read_text(encoding="utf-8"))["problems"]


def functions(language: str) -> dict[str, str]:
    return {problem["id"]: LANGUAGES[language].syntax.tokenize(problem[language]) for problem in _problems()}


def outputs(name: str) -> dict[str, str]:
    """Returns the `careful` or the `hasty` Python translations."""
    return {problem["id"]: problem["outputs"][name] for problem in _problems()}


def example_outputs() -> dict[str, dict[str, str]]:
    """Returns both sets of translations, by the name that the demo shows."""
    return {f"{name}-example": outputs(name) for name in ("careful", "hasty")}


def scripts(language: str) -> dict[str, str]:
    return {problem["id"]: script(language, problem[language], problem["inputs"]) for problem in _problems()}


def script(language: str, code: str, inputs: list[list[Any]]) -> str:
    (name,) = function_names(language, code)
    columns, arguments = [], []
    for index, values in enumerate(zip(*inputs, strict=True) if language in _TYPES else []):
        kind = type(values[0])
        columns.append(f"{_TYPES[language][kind]} param{index} = {json.dumps(values).translate({91: '{', 93: '}'})};")
        arguments.append(f"&param{index}[i].front()" if (language, kind) == ("cpp", list) else f"param{index}[i]")
    check = "f_filled({0}).equals(f_gold({0}))" if code.startswith("static String") else "f_filled({0}) == f_gold({0})"
    return _SCRIPTS[language].format(
        gold=re.sub(rf"\b{name}\b", "f_gold", code),
        inputs=inputs,
        count=len(inputs),
        columns=" ".join(columns),
        check=check.format(",".join(arguments)),
    )
