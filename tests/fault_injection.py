"""Interrupts real commands at random moments, or fills their disk, and checks what the same command then gives.

python -m tests.fault_injection [SCENARIO...]. It needs HARNESS_DATA_DIR; `disk` needs root, to mount a small one.
"""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

DATA = Path(os.environ["HARNESS_DATA_DIR"]).resolve()
HARNESS = [sys.executable, "-m", "harness"]
MIRRORED = """import sys
from harness.cli import main
from harness_tasks.benchmarks.transcoder.release import TRANSCODER_FILES as files
address = sys.argv.pop(1)
files |= {name: (f"{address}/{name}", digest) for name, (_, digest) in files.items()}
main()"""
TINY = "--preset tiny --set dropout=0.1 --set checkpoint_seconds=0.2"
FUSION = f"advfusion --task ruby-summ --limit 50 {TINY} --set languages=ruby,php --set multilingual_steps=150"


def scenarios(address):
    """Each command, the path that shows that it has reached the work to interrupt, and the longest wait after that."""

    def own(line):
        return [*HARNESS, *line.split(), "--data-dir", DATA]

    def score(task):
        return f"score {DATA}/outputs/translation/transcoder.{task}.jsonl --task {task}"

    download = [sys.executable, "-c", MIRRORED, address, *score("java-to-python").split(), "--metrics", "bleu"]
    decoding = f"run --system codebert --task javascript-summ {TINY} --set steps=20 --set beam=40"
    return {
        "training": (own(f"run --system {FUSION} --set steps=150"), "**/.checkpoint.pt", 1.5),
        "decoding": (own(decoding), "**/predictions.*", 1),
        "python": (own(f"{score('java-to-python')} --metrics ca --limit 300"), "verdicts/*/*", 1),
        "java": (own(f"{score('python-to-java')} --metrics ca --limit 150"), "verdicts/*/*", 1),
        "cpp": (own(f"{score('java-to-cpp')} --metrics ca --limit 100"), "verdicts/*/*", 1),
        "download": (download, "transcoder/*", 0.6),
        "sweep": (
            own(f"sweep --system lora,seq2seq --task ruby-summ --limit 50 {TINY} --set steps=150"),
            "**/.c*.pt",
            2,
        ),
    }


class SlowFiles(SimpleHTTPRequestHandler):
    def copyfile(self, source, target):
        with suppress(ConnectionError):
            while chunk := source.read(2**16):
                target.write(chunk)
                time.sleep(0.03)

    def log_message(self, *_):
        pass


def start(line, folder):
    (folder / "tmp").mkdir(exist_ok=True)
    environment = os.environ | {
        "HARNESS_CACHE_DIR": str(folder / "cache"),
        "HARNESS_DATA_DIR": "",
        "TMPDIR": str(folder / "tmp"),
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*line, "--json"], cwd=folder, env=environment, start_new_session=True, **pipes)


def result(line, folder):
    output, errors = start(line, folder).communicate()
    runs = list(map(json.loads, output.splitlines()))
    assert runs, errors
    rows = [list(map(json.loads, Path(run["path"], "examples.jsonl").read_bytes().splitlines())) for run in runs]
    curves = [path.read_text() for run in runs for path in Path(run["path"]).glob("curves.json")]
    return (
        [run["scores"] for run in runs],
        [(row["prediction"], row.get("outcome")) for own in rows for row in own],
        curves,
    )


def finished_work(cache):
    whole = [path for path in cache.glob("stages/*/sizes.json") if not path.parent.suffix]
    return {(path, path.stat().st_mtime_ns) for path in (*whole, *cache.glob("verdicts/*/*")) if path.stat().st_size}


def newest(cache, pattern):
    with suppress(FileNotFoundError):
        return max((path.stat().st_ctime for path in cache.glob(pattern)), default=0)
    return 0


def left_running(folder):
    for _ in range(50):
        seen = psutil.process_iter(["cwd", "status", "cmdline"])
        left = [each.info for each in seen if (each.info["cwd"] or "").startswith(str(folder))]
        if not left:
            break
        time.sleep(0.1)
    return left


def interrupt(line, pattern, longest, folder, times):
    counts, done, cache = Counter(), set(), folder / "cache"
    for number in [signal.SIGINT, signal.SIGTERM, signal.SIGKILL] * times:
        began, process = time.time(), start(line, folder)
        while process.poll() is None and newest(cache, pattern) < began:
            time.sleep(0.02)
        time.sleep(random.uniform(0, longest))
        if process.poll() is not None:
            break
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)  # A terminal signals the whole group.
        errors = process.communicate(timeout=30)[1]
        assert "Traceback" not in errors, errors
        assert not (left := left_running(folder)), left
        assert done <= (done := finished_work(cache)), "Finished work was lost or done again."
        counts[number.name] += process.returncode != 0
    return counts


def fill(line, folder):
    """The disk grows a little after each failure."""
    (folder / "cache").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4k", "small", folder / "cache"], check=True)
    try:
        size, failures = 4, 0
        while (process := start(line, folder)).wait():
            errors, size, failures = (
                process.communicate()[1],
                round(size * random.uniform(1.2, 1.6)) + 600,
                failures + 1,
            )
            assert (process.returncode, "Traceback" in errors, "space left" in errors) == (2, False, True), errors
            subprocess.run(["mount", "-o", f"remount,size={size}k", folder / "cache"], check=True)
        return Counter({"full disk": failures}), result(line, folder)
    finally:
        subprocess.run(["umount", folder / "cache"], check=True)


def main():
    random.seed(0)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SlowFiles, directory=DATA / "transcoder"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    every = scenarios(f"http://127.0.0.1:{server.server_port}")
    for name in sys.argv[1:] or [*every, "disk"]:
        line, pattern, longest = every["training" if name == "disk" else name]
        with tempfile.TemporaryDirectory() as calm, tempfile.TemporaryDirectory() as rough:
            if name == "disk":
                counts, got = fill(line, Path(rough))
            else:
                counts, got = interrupt(line, pattern, longest, Path(rough), 2), result(line, Path(rough))
            assert got == result(line, Path(calm)), f"{name} gives another result."
        print(f"{name}: the same result after {dict(counts)}", flush=True)


if __name__ == "__main__":
    main()
