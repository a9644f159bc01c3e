import ast
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.languages import TOKENIZED, tokens
from harness.languages.forms import as_plain, as_tokens
from harness.predictions.replies.code import code_in
from harness_tasks.benchmarks.sample import problems
from harness_tasks.benchmarks.transcoder.problem import RULES

python, java, cpp = (TOKENIZED[name].syntax for name in ("python", "java", "cpp"))


@pytest.mark.parametrize(
    ("language", "literal", "expected"),
    [
        (python, '"x y,z"', '" x ▁ y , z "'),
        (python, "'a'", "' a '"),
        (python, "' '", "' ▁ '"),
        (python, '""', '" "'),
        (python, '"1.5"', '"1.5"'),
        (python, r"'1.5\n'", r"'1.5 \n '"),
        (python, 'f"{a}_b"', 'f " { a } _ b "'),
        (python, '"""a\n\tb"""', '""" a STRNEWLINE TABSYMBOL b """'),
        (java, r'"a b;c\n"', r'" a ▁ b ; c \n "'),
        (cpp, "'0'", "'0'"),
    ],
)
def test_literals(language, literal, expected):
    assert language.tokenize(f"x = {literal}").removesuffix(" NEW_LINE") == f"x = {expected}"


def test_python_layout_comments_and_docstrings():
    code = 'def g(x):  # a\r\n\t"""Doc."""\r\n\r\n\tif (x and\r\n  y):\r\n\t\treturn x**\\\r\n2\r\n'
    expected = "def g ( x ) : NEW_LINE INDENT if ( x and y ) : NEW_LINE INDENT return x ** 2 NEW_LINE DEDENT DEDENT"
    assert python.tokenize(code) == expected
    assert python.detokenize(expected) == "def g(x):\n    if (x and y):\n        return x ** 2"


def test_shifts_and_closing_brackets_follow_the_released_functions():
    code = "A<B<int>> a = b>>1; /* c */ b>>=1; // d"
    assert java.tokenize(code) == "A < B < int > > a = b > > 1 ; b >>= 1 ;"
    assert cpp.tokenize(code) == "A < B < int > > a = b >> 1 ; b >>= 1 ;"
    assert "b >> 1" in java.detokenize(java.tokenize(code))


@pytest.mark.parametrize("language", TOKENIZED)
def test_spacing_changes_no_token(language):
    tight, loose, half = "f(a+1>>b,'c');", "f ( a + 1 >> b , ' c ' ) ;", "f ( a+1 >> b , ' c ' ) ;"
    end = " NEW_LINE" * (language == "python")
    assert as_tokens(language, tight) == as_tokens(language, loose + end) == as_tokens(language, half + end)


# The format has no way to write its own space marker, or the names of its other two markers.
contents = st.text(st.characters(codec="utf-8", exclude_characters="▁")) | st.lists(
    st.sampled_from([*" \t\n\\\"'#;{}.,1aé", "//", "/*", '"""', "NEW_LINE", "INDENT", "> >", " . ", "\\n"])
).map("".join)


@given(
    contents,
    st.sampled_from([repr, json.dumps, lambda text: f"f{json.dumps(text)}".replace("{", "{{").replace("}", "}}")]),
)
def test_python_strings_survive_the_round_trip(text, spell):
    code = f"def f():\n    return {spell(text)}"
    line = python.tokenize(code)
    assert "\n" not in line
    assert ast.dump(ast.parse(as_plain("python", line))) == ast.dump(ast.parse(code))


@given(contents, st.sampled_from(["java", "cpp"]), st.booleans())
def test_java_and_cpp_strings_survive_the_round_trip(text, language, escaped):
    literal = json.dumps(text, ensure_ascii=escaped)
    line = TOKENIZED[language].syntax.tokenize(f"int f() {{ return g({literal}); }}")
    assert as_plain(language, line) == f"int f() {{\n    return g({literal});\n}}"


fragments = st.lists(
    st.sampled_from(
        [*"(){}[];:,.\n \"'\\#<>=@`", "```", "def f", "class A", "int f", "template", "import ", "NEW_LINE", "\ud800"]
    )
).map("".join)


@given(st.text() | fragments, st.sampled_from(list(TOKENIZED)))
def test_any_reply_can_be_tokenized_and_placed(reply, language):
    code, script = code_in(reply, language), problems.scripts(language)["DIGIT_SUM"]
    assert all(token and " " not in token for token in as_tokens(language, code))
    assert "TOFILL" not in RULES[language].program(script, as_plain(language, code), [])
    RULES[language].retry_program(script, as_plain(language, code), [])


@pytest.mark.parametrize("language", TOKENIZED)
def test_the_released_functions_survive_the_round_trip(real_data, language):
    files = (real_data / "transcoder" / f"transcoder_{split}.{language}.tok" for split in ("test", "valid"))
    lines = [
        line.partition(" | ")[2].strip() for file in files for line in file.read_text(encoding="utf-8").splitlines()
    ]
    assert len(lines) == 1418
    assert all(tokens.is_tokenized(line) and code_in(line, language) == line for line in lines)
    syntax = TOKENIZED[language].syntax
    changed = [line for line in lines if syntax.tokenize(syntax.detokenize(line)) != line]
    # These are not what any tokenizer makes of code: a stray backslash, an empty character, a block never closed.
    malformed = [line for line in changed if " \\ " in line or " '' " in line or line.endswith("NEW_LINE")]
    assert changed == malformed
    assert len(changed) == {"java": 0, "python": 9, "cpp": 2}[language]
