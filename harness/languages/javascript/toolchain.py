"""A JavaScript program gets a new realm in a warm Node, or a new Node if it needs more than the language itself."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from harness.sandbox.limits import Limits
from harness.sandbox.process import SHARED, Process, ProcessResult
from harness.sandbox.syscalls import EVENT_LOOP
from harness.sandbox.toolchain import Artifact, Toolchain, ToolchainError, find, output_of, policy
from harness.support.text import one_line

_REMEDY = "Install Node.js 18 or newer, such as conda-forge's nodejs."
_RUNTIME = Path(__file__).with_name("runtime").resolve()
_OPTIONS = ["--max-old-space-size=768", "--v8-pool-size=1", "--stack-size=3900", "--openssl-config=/dev/null"]
_NEEDS_NODE = re.compile(
    r"\b(?:require|import|eval|Function|Promise|async|set(?:Timeout|Immediate|Interval)|Buffer|crypto|Text(?:En|De)coder"
    r"|structuredClone|Atomics|WebAssembly|FinalizationRegistry|URL|atob|btoa|process(?!\.stdout\.write))\b"
)


class Node(Toolchain):
    proof = 'console.log("proved")'

    def __init__(self, limits: Limits, sandboxed: bool) -> None:
        version, path = output_of(
            find("node", _REMEDY), "-p", "`${process.version}\n${process.execPath}`"
        ).splitlines()[:2]
        if int(version[1:].partition(".")[0]) < 18:
            raise ToolchainError(f"Node {version} is too old. {_REMEDY}")
        self.version, self._node = f"Node {version[1:]}", Path(path)
        home = self._node.parents[1]
        libraries = [*home.glob("lib/*.so*"), home / "share" / "nodejs", home / "share" / "icu"]
        base = policy([self._node, _RUNTIME, *libraries], EVENT_LOOP, replace(limits, memory=2**32), sandboxed)
        self._policy = replace(base, environment={**base.environment, "MALLOC_ARENA_MAX": "1"}, shared=_RUNTIME)
        self._server: Process | None = None

    def prepare(self, cache_dir: Path) -> None:
        """There is nothing to build."""

    def build(self, program: str) -> "_Script":
        """A syntax error is found when the program runs, and counts as a runtime error."""
        return _Script(self, program)

    def run(self, program: str, stdin: bytes, seconds: float) -> ProcessResult:
        files = {"main.js": program.encode(errors="replace")}
        if _NEEDS_NODE.search(program):
            with Process(
                [str(self._node), *_OPTIONS, f"{SHARED}/once.js"], self._policy, files, stdin=stdin
            ) as process:
                return process.watch(seconds)
        server, self._server = self._server or self._start(), None
        server.put(files | {"stdin": stdin})
        server.request()
        result = server.watch(seconds)
        if result.status is not None or result.exceeded:
            server.close()
            return result
        self._server = server
        return replace(result, status=1) if "\nUncaught\n" in result.stderr else result

    def _start(self) -> Process:
        command = [str(self._node), *_OPTIONS, "--disallow-code-generation-from-strings", f"{SHARED}/server.js"]
        server = Process(command, self._policy, server=True)
        result = server.watch(self._policy.limits.compile_seconds)
        if result.status is not None:
            server.close()
            raise ToolchainError(f"Node does not start: {one_line(result.stdout + result.stderr)[:300]}")
        return server


@dataclass
class _Script(Artifact):
    node: Node
    program: str

    def run(self, stdin: bytes, seconds: float) -> ProcessResult:
        return self.node.run(self.program, stdin, seconds)


TOOLCHAIN = Node
