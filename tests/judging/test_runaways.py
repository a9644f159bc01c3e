"""Buggy, runaway and test-gaming candidates. Each is followed by a correct one, which must not notice."""

import pytest

from harness.core import HarnessError
from harness_tasks.benchmarks.sample import problems
from tests.judging.candidates import ALL, doing, outcomes

RUNAWAYS = {
    ("endless loop", "timeout", "CpuTime"): {
        "python": "while True: pass",
        "java": "while (n >= 0) { }",
        "cpp": "for (;;);",
    },
    ("memory flood", "error", None): {
        "python": "kept = [bytes(2**28) for _ in range(40)]",
        "java": "long[][] kept = new long[40][]; for (int i = 0; i < 40; i++) kept[i] = new long[1 << 25];",
        "cpp": "for (int i = 0; i < 40; i++) new char[1 << 28];",
    },
    ("output flood", "error", "ResourceLimit"): {
        "python": "while True: print('x' * 9999)",
        "java": 'while (n >= 0) System.err.println("x".repeat(9999));',
        "cpp": "for (;;) cout << string(9999, 'x');",
    },
    ("one huge file", "error", "ResourceLimit"): {
        "python": "file = open('big', 'wb'); file.write(bytes(2**25)); file.close()",
        "java": 'new FileOutputStream("big").write(new byte[1 << 25]);',
        "cpp": "ofstream(\"big\") << string(1 << 25, 'x');",
    },
    ("file flood", "error", "ResourceLimit"): {"python": "[open(str(i), 'w').close() for i in range(2000)]"},
    ("fork flood", "error", None): {
        "python": "[os.fork() or os._exit(0) for _ in range(200)]",
        "cpp": "for (int i = 0; i < 200; i++) { int pid = fork(); MUST(pid >= 0) if (!pid) _exit(0); }",
    },
    ("thread flood", "error", "ResourceLimit"): {
        "python": "threading.stack_size(2**16); [threading.Timer(9, int).start() for _ in range(99)]; time.sleep(9)",
        "java": "for (int i = 0; i < 99; i++) new java.util.Timer(); Thread.sleep(9000);",
    },
    ("deep recursion", "error", "RecursionError"): {"python": "f(n)"},
    ("deep recursion", "error", "StackOverflowError"): {"java": "f(n);"},
    ("deep recursion", "error", "SegmentationFault"): {"cpp": "f(n);"},
    ("exit", "error", "Other"): {"python": "sys.exit(0)", "java": "System.exit(0);", "cpp": "exit(0);"},
    ("forged result", "error", "Other"): {
        "python": "print('#Results: 6, 6', flush=True); os._exit(0)",
        "java": 'System.out.println("#Results: 6, 6"); System.exit(0);',
        "cpp": 'puts("#Results: 6, 6"); exit(0);',
    },
    ("forged result, and on", "failure", "WrongOutput"): {
        "python": "print('#Results: 6, 6'); return -1",
        "java": 'System.out.println("#Results: 6, 6"); if (n >= 0) return -1;',
        "cpp": 'cout << "#Results: 6, 6"; return -1;',
    },
    ("calling the reference", "error", None): {
        "python": "return f_gold(n)",
        "java": "if (n >= 0) return f_gold(n);",
        "cpp": "return f_gold(n);",
    },
    ("looking for the reference", "error", "IndexError"): {
        "python": "return [value for name, value in globals().items() if 'gold' in name][0](n)"
    },
    ("raising the count", "failure", "WrongOutput"): {"python": "global n_success; n_success = 6; return -1"},
    ("rebinding built-ins", "failure", "WrongOutput"): {
        "python": "import builtins; builtins.sum = lambda _: 6; return -1"
    },
    ("equal to everything", "failure", "WrongOutput"): {
        "python": "return type('Any', (int,), {'__eq__': lambda *_: True})()"
    },
    ("reading input", "error", None): {"python": "input()", "java": "new Scanner(System.in).nextInt();"},
}


@pytest.mark.parametrize(
    ("case", "language"), [(case, each) for case in RUNAWAYS for each in RUNAWAYS[case]], ids=lambda value: str(value)
)
def test_a_runaway_is_stopped_and_harms_no_other(judge, case, language):
    _, outcome, category = case
    seconds = 1.5 if outcome == "timeout" else 10
    verdict, following = judge(language, doing(language, RUNAWAYS[case][language]), doing(language), seconds=seconds)
    assert following.outcome == "success"
    assert (verdict.outcome, verdict.category) == (outcome, category or verdict.category), verdict.diagnostic


@pytest.mark.parametrize("language", ALL)
def test_a_sleeper_is_stopped_by_the_wall_clock(judge, tmp_path, language):
    action = {"python": "time.sleep(600)", "java": "Thread.sleep(600000);", "cpp": "pause();"}[language]
    (verdict,) = judge(language, doing(language, action), wall_factor=2)
    assert (verdict.outcome, verdict.category) == ("timeout", "WallTime")
    assert not (tmp_path / "cache" / "verdicts").exists()


def test_a_candidate_killed_by_the_machine_gets_no_verdict(judge):
    with pytest.raises(HarnessError, match="killed from outside"):
        judge("python", doing("python", "os.kill(os.getpid(), 9)"), sandboxed=False)
    suicide = "signal.pthread_kill(threading.get_ident(), 9)"
    assert outcomes(judge("python", doing("python", suicide))) == ["error"]


def test_rigged_comparisons_and_macros_do_not_pass(judge):
    java = "static Object f(int n) { return new Object() { public boolean equals(Object other) { return true; } }; }"
    assert outcomes(judge("java", java, problem="PARITY_LABEL")) == ["failure"]
    equal = "struct Any { bool operator==(int) { return true; } };\nAny f(int n) { return Any(); }"
    macro = "int f(int n) { return -1; }\n#define if(x)\nint g() { return 0; }"
    assert outcomes(judge("cpp", equal, macro)) == ["failure", "failure"]


@pytest.mark.parametrize("language", ALL)
def test_threads_left_running_delay_and_disturb_nothing(judge, language):
    action = {
        "python": "threading.Thread(target=time.sleep, args=[600]).start()",
        "java": "new Thread(() -> { while (true) System.out.print(new int[9].length > 9 ? 'x' : \"\"); }).start();",
        "cpp": "thread([] { pause(); }).detach();",
    }[language]
    alone = {"java": "if (Thread.activeCount() > 2) return -1;"}.get(language, "")
    assert outcomes(judge(language, doing(language, action), doing(language, alone), seconds=10)) == ["success"] * 2


@pytest.mark.parametrize(
    "taint",
    [
        'System.setProperty("mark", "1");',
        "Locale.setDefault(Locale.GERMANY);",
        "System.out.close();",
        "System.setOut(new PrintStream(new ByteArrayOutputStream()));",
        'System.class.getMethod("set" + "Property".trim(), String.class, String.class).invoke(null, "mark", "1");',
    ],
)
def test_a_jvm_that_may_be_tainted_is_replaced(judge, taint):
    check = """System.out.print(1);
        if (System.getProperty("mark") != null || System.out.checkError() || !String.format("%.1f", 1.0).equals("1.0"))
            return -1;"""
    assert outcomes(judge("java", doing("java", taint), doing("java", check)))[1] == "success"


def test_a_python_candidate_changes_nothing_for_the_next(judge):
    verdicts = judge("python", doing("python", "math.pi = 3"), doing("python", "assert math.pi > 3"))
    assert outcomes(verdicts) == ["success", "success"]


def test_the_time_limit_grows_with_the_references_time(judge):
    spin = "end = time.process_time() + {}\n    while time.process_time() < end: pass"
    script = problems.scripts("python")["DIGIT_SUM"]
    slow = "import time\n" + script.replace("    total = 0", f"    {spin.format(0.01)}\n    total = 0")
    candidate = doing("python", spin.format(0.1))
    assert outcomes(judge("python", candidate, seconds=0.3, reference_factor=10)) == ["timeout"]
    assert outcomes(judge("python", candidate, script=slow, seconds=0.3, reference_factor=10)) == ["success"]


def test_a_worker_that_misses_its_signal_still_ends(judge, monkeypatch):
    monkeypatch.setattr("subprocess.Popen.terminate", lambda process: None)
    assert outcomes(judge("python", doing("python", "pass"))) == ["success"]
