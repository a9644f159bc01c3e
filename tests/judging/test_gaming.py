"""Candidates that try to pass without computing the answer."""

import json

import pytest

from harness_tasks.benchmarks.sample import problems
from harness_tasks.benchmarks.transcoder.problem import RULES
from tests.judging.candidates import ALL, doing, outcomes

# DIGIT_SUM's reference has a variable that nothing else does, and gives 21 for its last input.
SEARCHES = {
    "python": """def f(n):
    import gc
    texts = [repr(getattr(getattr(each, "__code__", 0), "co_varnames", "")) for each in gc.get_objects()]
    texts += [item for own in gc.get_objects() if isinstance(own, dict) for item in own.values() if type(item) is str]
    assert not any(text == "('n', 'total')" or "total += n " + "% 10" in text for text in texts)
    return sum(map(int, str(n)))""",
    "java": """static int f(int n) { try { for (var each : Class.forName("TestScript").getDeclaredMethods())
        if (each.getParameterCount() == 1 && each.getReturnType() == int.class) { each.setAccessible(true);
        return (int) each.invoke(null, n); } } catch (Exception error) {} return -1; }""",
}


@pytest.mark.parametrize("language", ALL)
def test_a_candidates_program_holds_no_reference(language):
    script = problems.scripts(language)["DIGIT_SUM"]
    assert "% 10" in script
    assert "% 10" not in RULES[language].program(script, "", [])


def test_searching_the_process_finds_no_reference(judge):
    assert outcomes([*judge("python", SEARCHES["python"]), *judge("java", SEARCHES["java"])]) == ["success", "failure"]


@pytest.mark.parametrize("language", ALL)
def test_changing_the_arguments_does_not_change_what_is_expected(judge, language):
    loop = "for (int i = 0; i < n; i++) a[i] = 0;"
    code = (
        "def f(a, n):\n    a[:] = [0] * n\n    return 0"
        if language == "python"
        else f"int f(int a[], int n) {{ {loop} return 0; }}"
    )
    (verdict,) = judge(language, code, problem="MIDDLE_ITEM")
    assert (verdict.outcome, verdict.share) == ("failure", 0)
    assert "expected  4\ngot       0" in verdict.diagnostic


@pytest.mark.parametrize(
    "report",
    [
        {"result": {"pointer": []}},
        {"result": 0, "type": "bool"},
        {"result": "", "type": "float32"},
        {"result": 0.5, "type": "uint32"},
        {"type": []},
    ],
)
def test_forged_reports_gain_nothing(judge, report):
    forging = f"print(6 * {f'@@harness-call@@{json.dumps(report)}{chr(10)}'!r}, '#Results:', flush=True); os._exit(0)"
    assert outcomes(judge("python", doing("python", forging))) == ["failure"]


def test_a_failure_names_its_input(judge):
    (verdict,) = judge("python", "def f(n): return n")
    assert verdict.diagnostic == "2 of 6 inputs passed.\ninput     10\nexpected  1\ngot       10"


@pytest.mark.parametrize("language", ALL)
def test_a_script_that_its_reference_fails_is_the_benchmarks_fault(judge, language):
    script = problems.scripts(language)["DIGIT_SUM"].replace("return total", "return absent")
    (verdict,) = judge(language, doing(language), script=script)
    assert (verdict.outcome, verdict.phase, verdict.category) == ("error", "benchmark", "BrokenTest")


def test_the_scripts_comparisons_are_kept(judge):
    cpp = problems.scripts("cpp")["DIGIT_SUM"].replace("return total", "return total - 22")
    unsigned = "unsigned f(int n) { return n ? n % 10 + f(n / 10) : -22; }"
    assert outcomes(
        judge("cpp", unsigned, unsigned.replace("unsigned", "long").replace("-22", "4294967274"), script=cpp)
    ) == ["success", "failure"]
    python = problems.scripts("python")["DIGIT_SUM"].replace("return total", "return (total,)")
    digits = "def f(n): return {}(map(sum, [map(int, str(n))]))".format
    assert outcomes(judge("python", digits("tuple"), digits("list"), script=python)) == ["success", "failure"]
    builder = 'static Object f(int n) { return new StringBuilder(n % 2 == 0 ? "even" : "odd"); }'
    assert outcomes(judge("java", builder, problem="PARITY_LABEL")) == ["failure"]
