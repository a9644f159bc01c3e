"""Java candidates are compiled by one warm JVM, which never runs them, and run by another."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from harness.core import one_line
from harness.execution.limits import Limits
from harness.execution.processes import SHARED, Ending, Process
from harness.execution.toolchain import LOCALE, Execution, ToolchainError, built_once, find, output_of, policy

_SOURCES = sorted(Path(__file__).with_name("java").glob("*.java"))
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
    rb"|java/util/(?!Time|Properties|Service|Resource)[\w$]+|java/io/(?:PrintStream|Serializable)"
    rb"|java/(?:lang/invoke|math|util/function|util/regex|util/stream)/[\w$]+"
)
_STATEFUL_METHOD = re.compile(rb"set(?:In|Out|Err|Default|Propert)|clearProperty|load|close|finalize|[pP]arallel")


def may_taint(classes: list[bytes], ending: Ending) -> bool:
    """Whether a JVM could differ after running these class files, whose constant pools name all that they use."""
    # An Error can strike inside a library class's initialiser, and leave that class broken for good.
    failed = ending.status is not None or "Error" in ending.stderr
    names = (name for content in classes for name in _CLASS_NAME.findall(content))
    catches_errors = any(re.search(rb"java/lang/(?:\w*Error|Throwable)", content) for content in classes)
    stateful = any(map(_STATEFUL_METHOD.search, classes)) or not all(map(_STATELESS_CLASS.fullmatch, names))
    return failed or catches_errors or stateful


def _links(path: Path, depth: int = 6) -> Iterator[Path]:
    """Distributions link parts of the JDK to /etc: single files, or whole folders that hold further links."""
    if path.is_symlink():
        yield path
    if depth and path.is_dir():
        yield from (link for child in path.iterdir() for link in _links(child, depth - 1))


class Jvm:
    def __init__(self, limits: Limits, sandboxed: bool) -> None:
        report = output_of(find("java", _REMEDY), "-XshowSettings:properties", "-version")
        facts = dict(re.findall(r"^ +(java\.[\w.]+) = (.*)", report, re.MULTILINE))
        self._home = Path(facts.get("java.home", ""))
        if not (self._home / "bin" / "javac").exists() or float(facts["java.specification.version"]) < 11:
            raise ToolchainError(f"The java on PATH is not part of a recent JDK. {_REMEDY}")
        self.version = f"Java {facts['java.version']}"
        linked = [link for part in ("conf", "lib") for link in _links(self._home / part)]
        self._policy = policy([self._home, *linked], limits, sandboxed)
        self._compiler: Process | None = None
        self._runners: list[Process] = []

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
        ending = server.watch(self._policy.limits.compile_seconds)
        if ending.status is not None:
            server.close()
            raise ToolchainError(f"The JVM does not start: {one_line(ending.stdout + ending.stderr)[:300]}")
        return server

    def execute(self, program: str, seconds: float, extend: Callable[[], float] | None) -> Execution:
        compiler = self._compiler = self._compiler or self._start("harness.Compiler", "-XX:TieredStopAtLevel=1")
        compiler.put({"Main.java": program.encode(errors="replace")})
        compiler.request()
        ending = compiler.watch(self._policy.limits.compile_seconds)
        classes = {path.name: path.read_bytes() for path in compiler.scratch.glob("*.class")}
        if ending.status is not None:
            compiler.close()
            self._compiler = None
        if ending.stdout != "compiled":
            return Execution(False, ending)

        runner = self._runners.pop() if self._runners else self._start("harness.Runner")
        runner.put(classes)
        runner.request()
        ending = runner.watch(seconds, extend)
        if may_taint(list(classes.values()), ending) or ending.exceeded or self._runners:
            runner.close()
        else:
            self._runners.append(runner)
        return Execution(True, ending)
