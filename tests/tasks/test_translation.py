import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import permutations
from pathlib import Path

import pytest

import harness
from harness.core import HarnessError
from harness.languages import TOKENIZED
from harness_tasks.benchmarks.transcoder.release import SCRIPTS_ARCHIVE, TRANSCODER_FILES
from harness_tasks.catalog import TASKS
from harness_tasks.sources import Folder, Hub
from tests.loading import load_split

TASK = TASKS["java-to-cpp"]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "data" / "transcoder"
    folder.mkdir(parents=True)
    (folder / "transcoder_test.java.tok").write_text("A | a || b ;\nB | b ;\n")
    (folder / "transcoder_test.cpp.tok").write_bytes("\ufeffB | c | d ;\r\n\r\nA | a ;".encode())
    with zipfile.ZipFile(folder / SCRIPTS_ARCHIVE, "w") as archive:
        for name in ("cpp/B.cpp", "java/A.java", "cpp/C.cpp"):
            archive.writestr(f"scripts/{name}", f"{name}\r\n//TOFILL")
    return folder


def test_functions_are_paired_by_id_and_cut_at_the_first_bar_only(folder, tmp_path):
    split = load_split(TASK.name, "test", Folder(folder.parent), tmp_path)
    assert split.as_stored().examples == [("A", "a || b ;", "a ;"), ("B", "b ;", "c | d ;")]
    assert split.examples[0] == ("A", "a || b;", "a;")
    assert ({id: each.content for id, each in split.tests.items()}, split.official) == (
        {"B": "cpp/B.cpp\n//TOFILL"},
        False,
    )


@pytest.mark.parametrize("content", ['{"id": "B", "prediction": "c|d;"}', "c|d;\n", "c|d;\n\n\n"])
def test_a_file_with_just_the_scripted_ids_is_scored_on_them(folder, content):
    Path("mine.txt").write_text(content)
    run = harness.score("mine.txt", TASK.name, data_dir=folder, metrics=["exact_match"])
    assert (run.scores, run.notes) == ({"exact_match": 100}, ["only the functions with test scripts (1)"])


def test_any_other_subset_is_refused(folder):
    with pytest.raises(HarnessError, match=r"1 missing \('B'\)"):
        harness.score({"A": "a;"}, TASK.name, data_dir=folder)


def test_downloads_are_checked_and_kept(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for path in folder.iterdir():
            facts = f"http://127.0.0.1:{server.server_port}/{path.name}", hashlib.sha256(path.read_bytes()).hexdigest()
            monkeypatch.setitem(TRANSCODER_FILES, path.name, facts)
        assert len(load_split(TASK.name, "test", Hub(), tmp_path / "kept").examples) == 2
        (folder / "transcoder_test.java.tok").write_text("A | tampered\nB | b ;\n")
        with pytest.raises(HarnessError, match="SHA256"):
            load_split(TASK.name, "test", Hub(), tmp_path / "other")
        server.shutdown()
    assert len(load_split(TASK.name, "test", Hub(), tmp_path / "kept").examples) == 2
    with pytest.raises(HarnessError, match="pass --data-dir"):
        load_split(TASK.name, "test", Hub(), tmp_path / "other")


@pytest.mark.parametrize(
    "task", [TASKS[f"{a}-to-{b}"] for a, b in permutations(TOKENIZED, 2)], ids=lambda task: task.name
)
def test_the_released_splits(real_data, tmp_path, task):
    scripted = {"python": (464, 238), "java": (482, 235), "cpp": (467, 231)}[task.target]
    for name, rows, scripts in zip(("test", "valid"), (948, 470), scripted, strict=True):
        split = load_split(task.name, name, Folder(real_data), tmp_path)
        assert (len(split.examples), len(split.tests), split.official) == (rows, scripts, True)
