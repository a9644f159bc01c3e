"""The sandbox's guards and limits in Go, Rust and JavaScript, each aimed at something that the test made."""

import pytest

from harness.core import ExecutionOptions
from harness.judging.pool import WorkerPool
from harness.sandbox.limits import Limits
from tests.judging.test_sandbox import targets  # noqa: F401

FRAMES = {
    "go": 'package main\nimport ("os"; "syscall"; "time")\nvar _ = time.Now\n'
    "func must(parts ...any) {{ if parts[len(parts)-1] != nil {{ os.Exit(1) }} }}\n"
    'func main() {{ _ = syscall.Getpid; {}; os.Stdout.WriteString("done") }}',
    "rust": 'use std::*;\nfn main() {{ {}; print!("done"); }}',
    "javascript": "{};\nprocess.stdout.write('done')",
}
ATTEMPTS = {
    "go": [
        'must(os.ReadFile("FILE"))',
        'must(os.WriteFile("FILE.new", nil, 0o600))',
        "s, e := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0); must(e); "
        "must(syscall.Connect(s, &syscall.SockaddrInet4{Port: PORT, Addr: [4]byte{127, 0, 0, 1}}))",
        "must(syscall.Kill(PID, syscall.SIGCONT))",
        'must(os.StartProcess("/bin/true", nil, &os.ProcAttr{}))',
    ],
    "rust": [
        'fs::read("FILE").unwrap()',
        'include_str!("FILE")',
        'fs::write("FILE.new", "").unwrap()',
        'net::TcpStream::connect("127.0.0.1:PORT").unwrap()',
        'extern "C" { fn kill(a: i32, b: i32) -> i32; } assert!(unsafe { kill(PID, 18) } == 0)',
        'process::Command::new("/bin/true").status().unwrap()',
    ],
    "javascript": [
        "require('fs').readFileSync('FILE')",
        "require('fs').writeFileSync('FILE.new', '')",
        "require('net').connect(PORT, '127.0.0.1', () => process.exit(0))",
        "process.kill(PID, 'SIGCONT')",
        "require('child_process').execFileSync('/bin/true')",
    ],
}
RUNAWAYS = {
    "go": [
        "for {}",
        "var a [][]byte; for { a = append(a, make([]byte, 1<<28)) }",
        "for { os.Stdout.Write(make([]byte, 1<<16)) }",
        "time.Sleep(time.Hour)",
    ],
    "rust": [
        "loop {}",
        "let mut a = vec![]; loop { a.push(vec![0u8; 1 << 28]) }",
        'loop { print!("{:9999}", 1) }',
        "thread::park()",
    ],
    "javascript": [
        "for (;;);",
        "for (const a = []; ; ) a.push(new Uint8Array(2 ** 28))",
        "for (;;) console.log('x'.repeat(99999))",
        "setTimeout(() => {}, 1e8)",
    ],
}


def results(language, actions, cache, sandboxed=True, **limits):
    pool = WorkerPool(language, ExecutionOptions(cache, 1, sandboxed), Limits(**limits))
    return pool.map(lambda action: pool.build(FRAMES[language].format(action)).run().result, actions)


@pytest.mark.parametrize("language", ATTEMPTS)
def test_the_guards_hold(language, targets, new_cache):  # noqa: F811
    actions = ATTEMPTS[language]
    for name, target in targets.items():
        actions = [action.replace(name, str(target)) for action in actions]
    assert all(result.status for result in results(language, actions, new_cache()))
    assert not targets["FILE"].with_suffix(".h.new").exists()
    assert not any(result.status for result in results(language, actions, new_cache(), sandboxed=False))


@pytest.mark.parametrize("language", RUNAWAYS)
def test_runaways_are_stopped_and_harm_no_other(language, new_cache):
    looping, hoarding, printing, sleeping, plain = results(
        language, [*RUNAWAYS[language], ""], new_cache(), seconds=1, wall_factor=3
    )
    assert (looping.exceeded, printing.exceeded or "output", sleeping.exceeded) == ("CPU time", "output", "wall time")
    assert (bool(hoarding.status), "done" in printing.stdout, plain.stdout) == (True, False, "done")


def test_a_javascript_program_finds_no_way_out_of_its_realm(new_cache):
    ways = [
        "this",
        "console.log",
        "harness.run",
        "(() => { try { (function f() { console.log(); f(); })() } catch (e) { return e } })()",
    ]
    actions = [f"if (!(({way}) instanceof Object)) throw 1" for way in ways]
    assert [result.status for result in results("javascript", actions, new_cache())] == [None] * len(ways)
