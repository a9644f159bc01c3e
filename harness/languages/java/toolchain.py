"""Java candidates are compiled by one warm JVM, which never runs them, and run by another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from harness.sandbox.limits import Limits
from harness.sandbox.process import SHARED, Process, ProcessResult
from harness.sandbox.syscalls import SOCKET_PAIR
from harness.sandbox.toolchain import (
    LOCALE,
    Artifact,
    BuildFailed,
    Toolchain,
    ToolchainError,
    built_once,
    find,
    output_of,
    policy,
)
from harness.support.text import one_line

_SOURCES = sorted(Path(__file__).with_name("runtime").glob("*.java"))
_REMEDY = "Install a JDK, version 11 or newer, such as Debian's default-jdk-headless."
# By default a JVM reserves several gigabytes of address space, and could not start under the memory cap.
_OPTIONS = [
    *("-Xmx768m", "-Xms64m", "-XX:CompressedClassSpaceSize=64m", "-XX:ReservedCodeCacheSize=64m", "-XX:+UseSerialGC"),
    *("-XX:ActiveProcessorCount=1", "-XX:-UseContainerSupport", "-XX:-UsePerfData", "-XX:+DisableAttachMechanism"),
    *("-XX:-OmitStackTraceInFastThrow", "-Xlog:disable", "-Xrs"),
    *("-Djava.io.tmpdir=.", "-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US"),
]
_CLASS_NAME = re.compile(rb"(?:javax?|jdk|sun|com|org)/[\w/$]+")
_STATELESS_CLASS = re.compile(
    rb"java/lang/(?!Thread|Runtime$|Process|Class$|ClassL|ClassV|Module|StackW|Security|Package)[\w$]+"
    rb"|java/util/(?!Time|Properties|Service|Resource)[\w$]+|java/text/[\w$]+"
    rb"|java/io/(?:(?:Print|(?:Buffered)?(?:In|Out)put)Stream(?:Reader|Writer)?|(?:Buffered|Print|String)?(?:Reader|Writer))"
    rb"|java/io/(?:StreamTokenizer|IOException|Serializable)"
    rb"|java/(?:lang/invoke|math|util/function|util/regex|util/stream)/[\w$]+"
)
_STATEFUL_METHOD = re.compile(rb"set(?:In|Out|Err|Default|Propert)|clearProperty|load|finalize|[pP]arallel")


def may_taint(classes: list[bytes], result: ProcessResult) -> bool:
    """Whether a JVM could differ after running these class files, whose constant pools name all that they use."""
    # An Error can strike inside a library class's initialiser, and leave that class broken for good.
    failed = result.status is not None or bool(re.search(r"(?<!Assertion)Error", result.stderr))
    names = (name for content in classes for name in _CLASS_NAME.findall(content))
    catches_errors = any(re.search(rb"java/lang/(?!Assertion)(?:\w*Error|Throwable)", content) for content in classes)
    stateful = any(map(_STATEFUL_METHOD.search, classes)) or not all(map(_STATELESS_CLASS.fullmatch, names))
    return failed or catches_errors or stateful


def _links(path: Path, depth: int = 6) -> Iterator[Path]:
    """Distributions link parts of the JDK to /etc: single files, or whole folders that hold further links."""
    if path.is_symlink():
        yield path
    if depth and path.is_dir():
        yield from (link for child in path.iterdir() for link in _links(child, depth - 1))


class Jvm(Toolchain):
    """A program's `main` is in the class TestScript."""

    proof = """class TestScript { public static void main(String[] arguments) {
        System.out.println(new javafx.util.Pair<>("proved", 0).getKey()); } }"""

    def __init__(self, limits: Limits, sandboxed: bool) -> None:
        report = output_of(find("java", _REMEDY), "-XshowSettings:properties", "-version")
        facts = dict(re.findall(r"^ +(java\.[\w.]+) = (.*)", report, re.MULTILINE))
        self._home = Path(facts.get("java.home", ""))
        if not (self._home / "bin" / "javac").exists() or float(facts["java.specification.version"]) < 11:
            raise ToolchainError(f"The java on PATH is not part of a recent JDK. {_REMEDY}")
        self.version = f"Java {facts['java.version']}"
        # The JDK makes a socket pair as it starts.
        linked = [link for part in ("conf", "lib") for link in _links(self._home / part)]
        self._policy = policy([self._home, *linked], SOCKET_PAIR, limits, sandboxed)
        self._compiler: Process | None = None
        self._runner: Process | None = None

    def prepare(self, cache_dir: Path) -> None:
        def build(folder: Path) -> None:
            output_of(self._home / "bin" / "javac", "-d", ".", *_SOURCES, folder=folder)

        self._classes = built_once(cache_dir, [self.version, *(source.read_text() for source in _SOURCES)], build)
        # glibc reserves 64 MB for each thread's arena. The launcher finds its library through /proc otherwise.
        libraries = [self._home / "lib" / "server", self._home / "lib", self._policy.environment.get("LD_LIBRARY_PATH")]
        environment = {"MALLOC_ARENA_MAX": "1", "LD_LIBRARY_PATH": ":".join(map(str, filter(None, libraries)))}
        environment["LC_ALL"] = LOCALE
        self._policy = replace(
            self._policy,
            readable=[*self._policy.readable, self._classes],
            environment=environment,
            shared=self._classes,
        )

    def _start(self, main: str, *options: str) -> Process:
        command = [str(self._home / "bin" / "java"), *_OPTIONS, *options, "-cp", SHARED, main]
        server = Process(command, self._policy, server=True)
        result = server.watch(self._policy.limits.compile_seconds)
        if result.status is not None:
            server.close()
            raise ToolchainError(f"The JVM does not start: {one_line(result.stdout + result.stderr)[:300]}")
        return server

    def build(self, program: str) -> "_Classes":
        compiler = self._compiler = self._compiler or self._start("harness.Compiler", "-XX:TieredStopAtLevel=1")
        compiler.put({"Main.java": program.encode(errors="replace")})
        compiler.request()
        result = compiler.watch(self._policy.limits.compile_seconds)
        classes = {path.name: path.read_bytes() for path in compiler.scratch.glob("*.class")}
        if result.status is not None:
            compiler.close()
            self._compiler = None
        if result.stdout != "compiled":
            raise BuildFailed(result)
        return _Classes(self, classes)

    def run(self, classes: dict[str, bytes], stdin: bytes, seconds: float) -> ProcessResult:
        runner, self._runner = self._runner or self._start("harness.Runner"), None
        runner.put(classes | ({"stdin": stdin} if stdin else {}))
        runner.request()
        result = runner.watch(seconds)
        if may_taint(list(classes.values()), result) or result.exceeded:
            runner.close()
        else:
            self._runner = runner
        has_thrown = result.status is None and 'Exception in thread "main"' in result.stderr
        return replace(result, status=1) if has_thrown else result


@dataclass
class _Classes(Artifact):
    jvm: Jvm
    files: dict[str, bytes]

    def run(self, stdin: bytes, seconds: float) -> ProcessResult:
        return self.jvm.run(self.files, stdin, seconds)


TOOLCHAIN = Jvm
