import gzip
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from harness_tasks.benchmarks.sample import summaries
from harness_tasks.sources import LANGUAGES

# Tests choose their own folders and never reach the network. Workers share the cores, one each.
REAL_DATA = os.environ.get("HARNESS_DATA_DIR") and Path(os.environ["HARNESS_DATA_DIR"]).resolve()
os.environ.update(HF_HUB_OFFLINE="1", OMP_NUM_THREADS="1", COLUMNS="120")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
LACKING = [program for program in ("java", "g++", "go", "rustc", "node") if not shutil.which(program)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test that fails only because this machine lacks a toolchain is skipped."""
    try:
        return (yield)
    except Exception as error:
        for program in LACKING:
            if f"There is no {program} on PATH" in str(error):
                pytest.skip(f"needs {program}")
        raise


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.delenv("HARNESS_DATA_DIR", raising=False)
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def new_cache(tmp_path_factory):
    """Makes a cache folder in which precompiled headers and runtimes are built once, for all test processes."""
    base = tmp_path_factory.getbasetemp()
    (toolchains := (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "toolchains").mkdir(exist_ok=True)

    def new_cache(folder=None):
        (folder := folder or tmp_path_factory.mktemp("cache")).mkdir(exist_ok=True)
        if not (folder / "toolchains").exists():
            (folder / "toolchains").symlink_to(toolchains)
        return folder

    return new_cache


@pytest.fixture
def built_toolchains(tmp_path, new_cache):
    new_cache(tmp_path / "cache")


@pytest.fixture
def real_data():
    if not REAL_DATA or not (REAL_DATA / "codexglue").is_dir():
        pytest.skip("needs the benchmark data in HARNESS_DATA_DIR")
    return REAL_DATA


@pytest.fixture(scope="session")
def write_split():
    def write(path, pairs):
        path.parent.mkdir(parents=True, exist_ok=True)
        with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8") as file:
            for code, summary in pairs:
                print(json.dumps({"code_tokens": code.split(), "docstring_tokens": summary.split()}), file=file)

    return write


@pytest.fixture(scope="session")
def sample_dir(tmp_path_factory, write_split):
    """The bundled sample as a CodeXGLUE folder."""
    folder = tmp_path_factory.mktemp("data")
    for language in LANGUAGES:
        for split in ("train", "valid", "test"):
            write_split(folder / "codexglue" / language / f"{split}.jsonl", summaries.pairs(language, split))
    return folder


@pytest.fixture
def command():
    def run(*arguments, python=()):
        line = [sys.executable, *python, "-m", "harness", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, check=False)

    return run
