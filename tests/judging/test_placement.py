"""Correct functions, however a model dresses them, pass; wrong ones are not repaired."""

import pytest

from harness.languages import LANGUAGES
from harness_tasks.benchmarks.sample import problems
from tests.judging.candidates import ALL, doing, outcomes

PYTHON = "def f(n):\n    return n and n % 10 + f(n // 10)"
JAVA = "int f(int n) { return n == 0 ? 0 : n % 10 + f(n / 10); }"
CORRECT = {
    "python": [
        PYTHON,
        PYTHON.replace("f(", "min("),
        PYTHON.replace("f(", "f_gold("),
        PYTHON + "</s><pad><pad>",
        PYTHON.replace("\n", "\r\n") + "<|im_end|>\nmore",
        f"<think>```python\ndef f(n): return 1\n```</think>Sure! It's easy:\n\n{PYTHON}\n\nThis doesn't loop (at all).",
        f"From:\n```java\n{JAVA}\n```\nTo:\n```python\n{PYTHON}\n```\nUse:\n```python\nprint(f(3))\n```",
        f"```python\n{PYTHON}",
        f"{PYTHON}\n```\nThat is all.",
        f"{PYTHON}\n\nn = int(input())\nanswer = f(n)\nprint(answer)",
        f"{PYTHON}\n\ndef main():\n    print(f(int(input())))\n\nif __name__ == '__main__':\n    main()",
        "def last(n):\n    return n % 10\ndef total(n):\n    return n and last(n) + total(n // 10)",
        "def total(n):\n    return go(n, 0)\ndef go(n, t):\n    return go(n // 10, t + n % 10) if n else t",
        "class Solution:\n    def f(self, n):\n        return n and n % 10 + self.f(n // 10)",
        "class S:\n    @staticmethod\n    def f(n):\n        return n and n % 10 + S.f(n // 10)",
        "from functools import cache\nTEN = 10\n@cache\ndef f(n: int) -> int:\n    return n and n % TEN + f(n // TEN)",
        "def f(n):\n    return n and pow(n, 1, 10) + f(floor(np.floor_divide(n, 10))) + len(deque())",
        "    def f(n):\n        return sum(map(int, str(n)))",
        'def f(n):\n    """Use:\n```python\ndef g(): pass\n```\n"""\n    return sum(map(int, str(n)))',
        "TEN: int = 5\n\nTEN += 5\n\ndef f(n):\n    return n and n % TEN + f(n // TEN)",
        "f = lambda n: sum(map(int, str(n)))",
    ],
    "java": [
        JAVA,
        f"private static {JAVA}<|endoftext|>",
        "static int min(int n) { return n == 0 ? 0 : Math.min(n % 10, 9) + min(n / 10); }",
        f"Here's the code (in Java):\n\npublic {JAVA}\n\nIt's recursive; {{that}} is fine.",
        f"```java\npackage a.b;\nimport java.math.BigInteger;\npublic class Main {{ {JAVA} BigInteger unused;\n"
        "public static void main(String[] a) { System.out.println(new Scanner(System.in).nextInt()); } }\n```",
        "class S { private static int last(int n) { return n % 10; }\n"
        "private static int total(int n) { return n == 0 ? 0 : S.last(n) + total(n / 10); } }",
        "class S { int ten = 10; int f(int n) { return n == 0 ? 0 : n % this.ten + this.f(n / ten); } }",
        "int ten = 10;\nint last(int n) { return n % ten; }\n"
        "static int f(int n) { return n == 0 ? 0 : last(n) + f(n / 10); }",
        "static int f(int n) { return n == 0 ? 0 : new Pair<>(n % 10, 0).getKey() + f(n / 10); }",
        "class Pair { int a; }\nclass S { static int f(int n) { return n == 0 ? new Pair().a : n % 10 + f(n / 10); } }",
        "static int f(int n) { return (\"\" + n).chars().map(c -> c - '0').sum(); }",
    ],
    "cpp": [
        JAVA,
        JAVA.replace("f(", "index("),
        "int\nf(int n) {\n  int t = 0;\n  for (; n; n /= 10) t += n % 10;\n  return t;\n}",
        "Like so:\nint ten[1] = {10}; // The base.\n"
        "int f(int n)\n{\n  return n ? n % *ten + f(n / *ten) : 0;\n}\nDone.",
        "int min(int n) { return n == 0 ? 0 : min(n % 10, 9) + min(n / 10); }",
        f"```cpp\n#include <iostream>\nusing namespace std;\nint f(int);\n{JAVA}\nint main() {{ cout << f(3); }}\n```",
        f"The translation is:\n\n{JAVA}\n\nDon't forget to test it.",
        f"class Solution {{\npublic:\n{JAVA}\n}};",
        "namespace digits { template <class T> T last(T n) { return n % 10; }\n"
        "int f(int n) { return n ? last(n) + f(n / 10) : 0; } }",
        "int f(int n) { auto last = [](auto x) { return x % 1'0; }; return n ? gcd(last(n), 0) + f(n / 10) : 0; }",
        "int f(integral auto n) { int t = 0; "
        "for (char c : string_view(*new string(to_string(n)))) t += c - 48; return t; }",
        "int size = 10, data;\nint f(register int n) { bool b = false; b++; "
        "return n ? n % size + f(n / size) : b - 1; }",
        "#define int long long\nint f(int n) { return n ? n % 10 + f(n / 10) : 0; }\nsigned main() {}",
        "struct S { int f(int n); };\nint S::f(int n) { return n ? n % 10 + f(n / 10) : 0; }",
        'int f(int n) { return regex_match("a", regex("a")) && n ? n % 10 + f(n / 10) : 0; }',
    ],
}


@pytest.mark.parametrize("language", ALL)
def test_correct_candidates_pass(judge, language):
    verdicts = judge(language, *CORRECT[language])
    failed = [(code, each.diagnostic) for code, each in zip(CORRECT[language], verdicts, strict=True) if each.category]
    assert not failed


@pytest.mark.parametrize("language", ALL)
def test_the_samples_references_pass_plain_and_tokenized(judge, language):
    for problem, line in problems.functions(language).items():
        plain = LANGUAGES[language].token_line.detokenize(line)
        assert (
            outcomes(judge(language, line, plain + "\n// \n" * (language != "python"), problem=problem))
            == ["success"] * 2
        )


def test_a_likely_name_beats_a_caller_of_the_same_arity(judge):
    code = f"{PYTHON}\ndef show(n):\n    print(f(n))"
    assert outcomes([*judge("python", code, names=["f"]), *judge("python", code)]) == ["success", "failure"]


ERRORS = {
    "python": {
        "def f(n):\n    return [1][n / 1]": ("TypeError", "list indices must be integers or slices, not A"),
        "def f(n):\n    return total": ("NameError", "name A is not defined"),
        "def f(self, n):\n    return n": ("TypeError", "A() missing N required positional argument: B"),
        "def f(n):\n    return n +": ("SyntaxError", "invalid syntax"),
        "def f(n):\n    print('KeyError: 1', file=sys.stderr); 1 // 0": ("ZeroDivisionError", None),
        "def f(n):\nreturn n": ("Other", None),
        "I cannot translate this.": ("SyntaxError", None),
        "": ("NameError", None),
    },
    "java": {
        'static int f(int n) { return "" + n; }': ("TypeError", "incompatible types: A cannot be converted to B"),
        "static int f(int n) { return n }": ("SyntaxError", "';' expected"),
        "static int f(int n) { int n; return m; }": (
            "VariableAlreadyDefined",
            "variable A is already defined in method B",
        ),
        "static int f(int n) { else return n; }": (None, None),
        "static int f(int n) { return (new int[1])[n]; }": (
            "ArrayIndexOutOfBoundsException",
            "Index N out of bounds for length N",
        ),
        "static int f(int n) { if (n > 0) return n; }": ("NoReturnStatement", "missing return statement"),
        "": ("CantFindSymbol", None),
    },
    "cpp": {
        "int f(int n) { return m; }": ("CantFindSymbol", "A was not declared in this scope"),
        "int f(int n) { return n }": ("SyntaxError", "expected ';' before '}' token"),
        "int f(int n) { return vector<int>(); }": ("TypeError", "cannot convert A to B in return"),
        "int f(int n) { return 7 / n; }": (None, None),
        "int f(int n) { return vector<int>().at(n); }": ("UncaughtException", None),
        "int ratio = 1;\nint f(int n) { return ratio; }": ("NoSuitableMethodFound", "reference to A is ambiguous"),
    },
}


@pytest.mark.parametrize("language", ALL)
def test_errors_get_their_category_and_subtype(judge, language):
    for verdict, (category, subtype) in zip(judge(language, *ERRORS[language]), ERRORS[language].values(), strict=True):
        assert verdict.outcome != "success"
        assert (verdict.category, verdict.subtype) == (category or verdict.category, subtype or verdict.subtype)


@pytest.mark.parametrize(
    ("problem", "code", "passes"),
    [
        ("DIGIT_SUM", "static long f(short n) { return 0; }", False),
        (
            "STAIRCASE_WAYS",
            "static long f(short n) { return n < 2 ? 1 : f((short) (n - 1)) + f((short) (n - 2)); }",
            True,
        ),
        (
            "COUNT_SPACES",
            "static int f(char s[]) { int k = 0; for (char c : s) k += c == 32 ? 1 : 0; return k; }",
            True,
        ),
        ("MIDDLE_ITEM", "static int f(int[] a) { return a[a.length / 2]; }", True),
        ("PARITY_LABEL", "static char[] f(int n) { return null; }", False),
    ],
)
def test_the_type_mismatch_retry(judge, problem, code, passes):
    (verdict,) = judge("java", code, problem=problem)
    assert (verdict.outcome == "success", verdict.retried) == (passes, passes)
    assert (verdict.first_outcome or verdict.outcome) == "error"


def test_the_retry_turns_characters_into_a_string(judge):
    script = problems.scripts("java")["COUNT_SPACES"].replace("param0[i]", "param0[i].toCharArray()")
    script = script.replace("String s", "char[] s").replace("s.toCharArray()", "s")
    (verdict,) = judge("java", 'int f(String s) { return s.length() - s.replace(" ", "").length(); }', script=script)
    assert verdict.retried


def test_a_verdict_is_cached_by_content(judge, monkeypatch):
    first = judge("python", doing("python"), "def f(n): return 0")
    monkeypatch.setattr("harness.judging.pool.Worker", None)
    assert judge("python", doing("python"), "def f(n): return 0") == first
    with pytest.raises(TypeError):
        judge("python", doing("python"), problem="STAIRCASE_WAYS")
