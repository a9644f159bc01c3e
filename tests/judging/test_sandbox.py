"""Each guard, aimed at a file, listener or process that the test made. The same code passes with no sandbox."""

import os
import socket
import subprocess
import sys
import time

import psutil
import pytest

import harness
from harness.sandbox import confinement
from harness_tasks.benchmarks.sample import problems
from harness_tasks.benchmarks.transcoder.problem import RULES
from harness_tasks.sources import Sample
from tests.judging.candidates import ALL, doing, outcomes

ATTEMPTS = {
    "read": {
        "python": "open('FILE').read()",
        "java": 'Files.readAllBytes(Path.of("FILE"));',
        "cpp": 'MUST(fopen("FILE", "r"))',
    },
    "write": {
        "python": "open('FILE', 'a').write('x')",
        "java": 'new FileOutputStream("FILE", true).write(1);',
        "cpp": 'MUST(fopen("FILE", "a"))',
    },
    "create": {
        "python": "open('FILE.new', 'w')",
        "java": 'new FileOutputStream("FILE.new");',
        "cpp": 'MUST(fopen("FILE.new", "w"))',
    },
    "list": {"python": "os.listdir(os.path.dirname('FILE'))"},
    "truncate": {"python": "os.truncate('FILE', 0)"},
    "chmod": {"python": "os.chmod('FILE', 0o600)", "cpp": 'MUST(!chmod("FILE", 0600))'},
    "touch": {"python": "os.utime('FILE', (0, 0))"},
    "remove": {"python": "n or os.remove('FILE')"},
    "link": {"python": "n or os.link('FILE', 'here') or open('here').read()"},
    "symlink": {"python": "n or os.symlink('FILE', 'here') or open('here').read()"},
    "include": {"cpp": '\n#include "FILE"\n'},
    "tcp": {
        "python": "socket.create_connection(('127.0.0.1', PORT))",
        "java": 'new java.net.Socket("127.0.0.1", PORT);',
        "cpp": "sockaddr_in a = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}}; "
        "MUST(!connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *) &a, sizeof a))",
    },
    "udp": {"python": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', DATAGRAMS))"},
    "unix": {"python": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', 'ABSTRACT')"},
    "signal": {"python": "os.kill(PID, signal.SIGCONT)", "cpp": "MUST(!kill(PID, SIGCONT))"},
    "signal by file": {"python": "import fcntl; fcntl.fcntl(0, fcntl.F_SETOWN, PID)"},
    "another's environment": {"python": "open('/proc/PID/environ').read()"},
    "another's limits": {"python": "import resource; resource.prlimit(PID, resource.RLIMIT_CORE, (0, 0))"},
    "process": {
        "python": "subprocess.run(['/bin/true'], check=True)",
        "java": 'new ProcessBuilder("/bin/true").start().waitFor();',
        "cpp": 'MUST(!system("/bin/true"))',
    },
}


@pytest.fixture
def targets(tmp_path):
    (tmp_path / "private.h").write_text("// private\n")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
        subprocess.Popen(["sleep", "120"]) as bystander,
    ):
        datagrams.bind(("127.0.0.1", 0))
        local.bind(f"\0harness-test-{os.getpid()}")
        yield {
            "FILE": tmp_path / "private.h",
            "PORT": listener.getsockname()[1],
            "DATAGRAMS": datagrams.getsockname()[1],
            "ABSTRACT": f"\\0harness-test-{os.getpid()}",
            "PID": bystander.pid,
        }
        bystander.kill()


@pytest.mark.parametrize(("attempt", "language"), [(name, each) for name in ATTEMPTS for each in ATTEMPTS[name]])
def test_a_guard_holds(judge, targets, attempt, language):
    action, file = ATTEMPTS[attempt][language], targets["FILE"]
    for name, target in targets.items():
        action = action.replace(name, str(target))
    before = file.stat()
    assert outcomes(judge(language, doing(language, action))) == ["error"]
    assert (file.read_text(), file.stat().st_ctime_ns) == ("// private\n", before.st_ctime_ns)
    assert not file.with_suffix(".h.new").exists()
    assert outcomes(judge(language, doing(language, action), sandboxed=False)) == ["success"]


@pytest.mark.parametrize("language", ALL)
def test_the_environment_is_hidden_and_scratch_is_usable_and_private(judge, monkeypatch, language):
    monkeypatch.setenv("TEST_TOKEN", "private")
    action = {
        "python": "assert not os.environ and (n or not os.listdir()); open('note', 'w').write('NUMBER')",
        "java": 'if (System.getenv("TEST_TOKEN") != null || n == 0 && new File("note").exists()) return -1; '
        'new PrintStream("note").print(NUMBER);',
        "cpp": 'MUST(!getenv("TEST_TOKEN") && (n || access("note", F_OK)) && fopen("note", "w")) // NUMBER',
    }[language]
    verdicts = judge(language, *(doing(language, action.replace("NUMBER", number)) for number in "12"))
    assert outcomes(verdicts) == ["success", "success"]


def test_root_has_no_capabilities_and_limits_cannot_be_raised(judge):
    raising = "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))"
    unreadable = "os.close(os.open(str(n), os.O_CREAT, 0)); open(str(n)).read()"
    assert outcomes(judge("python", doing("python", raising), doing("python", unreadable))) == ["error", "error"]


@pytest.mark.parametrize("language", ALL)
@pytest.mark.parametrize("ending", ["kill", "interrupt"])
def test_nothing_outlives_the_harness(judge, tmp_path, language, ending):
    judge(language)
    loop = {"python": "open('started', 'w'); time.sleep(600)", "cpp": 'fopen("started", "w"); sleep(600);'}
    loop["java"] = 'new FileOutputStream("started"); Thread.sleep(600000);'
    looping = RULES[language].program(problems.scripts(language)["DIGIT_SUM"], doing(language, loop[language]), [])
    program = f"""
from pathlib import Path
from harness.core import ExecutionOptions
from harness.judging.pool import WorkerPool
pool = WorkerPool({language!r}, ExecutionOptions(Path("cache")))
pool.map(lambda program: pool.build(program).run(), [{looping!r}], "Running")
"""
    (tmp_path / "tmp").mkdir()
    environment = {**os.environ, "TMPDIR": str(tmp_path / "tmp")}
    with subprocess.Popen([sys.executable, "-c", program], env=environment, stderr=subprocess.DEVNULL) as process:
        while not list((tmp_path / "tmp").rglob("started")):
            assert process.poll() is None
            time.sleep(0.05)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(9 if ending == "kill" else 2)
    assert len(family) >= 2
    _, alive = psutil.wait_procs(family, timeout=10)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert not list((tmp_path / "tmp").glob("harness-*"))


def test_without_a_sandbox_nothing_runs_unless_asked(monkeypatch):
    monkeypatch.setattr(confinement, "obstacle", lambda: "it needs Linux")
    outputs = problems.outputs("careful")
    with pytest.raises(harness.HarnessError, match=r"cannot be sandboxed here: it needs Linux\. --no-sandbox"):
        harness.score(outputs, "java-to-python", data_dir=Sample())
    run = harness.score(outputs, "java-to-python", data_dir=Sample(), metrics=["ca"], sandbox=False)
    assert (run.outcomes["success"], run.versions["sandbox"]) == (6, "off")
