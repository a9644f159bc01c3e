"""The classic slips of translation are found, and right translations pass."""

import pytest

from harness.judging.differential.mutants import mutants

SUM = "int t = 0; for (int i = 0; i < n; i++) t += a[i];"
FROM_JAVA = {
    "a negative quotient": ("int f(int a) { return a / 3; }", "def f(a): return int(a / 3)", "def f(a): return a // 3"),
    "a half": (
        "long f(double x) { return Math.round(x); }",
        "def f(x): return floor(x + 0.5)",
        "def f(x): return round(x)",
    ),
    "past the length": (
        "int f(int a[], int n) { return a.length + n; }",
        "def f(a, n): return len(a) + n",
        "def f(a, n): return 2 * n",
    ),
    "a change beside a result": (
        "int f(int a[]) { Arrays.sort(a); return a[0]; }",
        "def f(a):\n    a.sort()\n    return a[0]",
        "def f(a): return min(a)",
    ),
    "printed case": (
        "void f(String s) { System.out.println(s.toUpperCase()); }",
        "def f(s): print(s.upper())",
        "def f(s): print(s)",
    ),
    "printed spaces": (
        'void f(String s) { System.out.println(s.replace("a", " a")); }',
        "def f(s): print(s.replace('a', ' a'))",
        "def f(s): print(s)",
    ),
    "a rare relation": (
        "int f(int a, int b) { /* a comment */ return a > 9 && 7 * a + 1000 == b ? 0 : g(a); }\n"
        "int g(int a) { return a; }",
        "def f(a, b): return 0 if a > 9 and 7 * a + 1000 == b else a",
        "def f(a, b): return a",
    ),
    "a dropped length": (
        f"int f(int a[], int n) {{ {SUM} return t; }}",
        "def f(a): return sum(a)",
        "def f(a): return sum(a[1:])",
    ),
    "a double's last digits": (
        "int f(int p) { return p < 0 ? 7 : (int) (Math.pow(3, p) % 10); }",
        "def f(p): return 7 if p < 0 else 3 ** p % 10",
        "def f(p): return 7 if p <= 0 else 3 ** p % 10",
    ),
}
STRICT = {
    "overflow": ("int f(int a) { return 3 * a; }", "def f(a): return 3 * a"),
    "unicode": ("int f(String s) { return s.length(); }", "def f(s): return len(s)"),
    "exception": ("int f(int a) { if (a == 5) throw new Error(); return a % 2 * (a % 2); }", "def f(a): return a % 2"),
    "rounding": ("float f(float x) { return x / 3; }", "def f(x): return x / 3"),
}


def test_each_slip_is_found(categories):
    pairs = [(source, each) for source, *candidates in FROM_JAVA.values() for each in candidates]
    found = categories("java", "python", *pairs)
    assert dict(zip(FROM_JAVA, found[::2], strict=True)) == dict.fromkeys(FROM_JAVA)
    assert all(found[1::2])
    assert found[1:4:2] == ["negative operands", "rounding"]


def test_the_strict_score_names_what_the_plain_one_accepts(categories):
    assert categories("java", "python", *STRICT.values()) == [None] * len(STRICT)
    assert categories("java", "python", *STRICT.values(), strict=True) == list(STRICT)
    others = [
        ("int f(int a) { return a / 2; }", "def f(a): return a // 2"),
        ("boolean f(int a[]) { return a.length > 0 && a[0] > 1; }", "def f(a): return a[0] > 1"),
        ("int f(int a) { return 3 * a; }", "def f(a): return (3 * a + 2**31) % 2**32 - 2**31"),
        ("int f(int a) { return a == 0 ? 1 / a : 1 + (a & 1); }", "def f(a): return 1 + a % 2 + 0 // a"),
    ]
    assert categories("java", "python", *others, strict=True) == ["negative", "empty", None, None]


def test_inputs_on_which_cpp_reads_padding_or_an_end_do_not_count(categories):
    corner = "int f(int m[][50], int k) { return m[0][k & 7]; }"
    pairs = [(corner, "def f(m, k): return m[0][k & 7]")]
    pairs.append(("char f(string s, int i) { return s[i]; }", "def f(s, i): return s[i]"))
    assert categories("cpp", "python", *pairs) == [None, None]


def test_macros_templates_and_overloads_are_called_rightly(categories):
    source = f"int f(int a[], int n) {{ {SUM} return t; }}"
    cpp = [
        f"#define int long long\n{source}",
        f"template <class T> {source.replace('int a', 'T a')}",
        f"struct S {{ int f(int *, int); }};\n{source.replace('f(', 'S::f(')}",
    ]
    assert categories("java", "cpp", *((source, each) for each in cpp)) == [None] * 3
    assert categories("java", "java", (source, f"int f(double a[], int n) {{ return 0; }}\n{source}")) == [None]


@pytest.mark.parametrize(
    ("code", "harmless"),
    [
        ("int f(int a, int m) { if (a > m) m = a; return m; }", {"if (a «>=» m) m = a;"}),
        ("int f(int a, int m) { if (a > m) m = -a; return m; }", set()),
        ("int f(int n) { int[] d = new int[9]; return d[n]; }", {"int[] d = new int[«10»];"}),
        ("int f(int n) { int[] d = new int[9]; return d.length; }", set()),
        ("int f(int n) { int i = 7; int j = 8; i = n; return i | j; }", {"int i = «8»;"}),
        ("int f(int n) { int i = 7; if (n != n) i = n; return i; }", set()),
    ],
)
def test_only_provably_harmless_mutants_are_excused(code, harmless):
    found = mutants("java", code.replace("{ ", "{\n").replace("; ", ";\n"), 99)
    assert {each.change for each in found if each.harmless} == harmless
