"""Data, tasks and corpora as people save them."""

import json
import zipfile
from pathlib import Path

import pytest

from harness.core import HarnessError
from harness_tasks.benchmarks.transcoder import release
from harness_tasks.benchmarks.transcoder.release import SCRIPTS_ARCHIVE
from harness_tasks.catalog import find_task
from harness_tasks.corpora.documents import documents
from harness_tasks.sources import Folder
from tests.loading import load_split

ROW = {"code": "f", "summary": "s"}


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content, encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lua.csv", "id,code,summary\n7.0,f,s\n"),
        ("lua.json", json.dumps([ROW | {"id": 7.0}], indent=2)),
        ("lua.ndjson", json.dumps(ROW | {"id": " 7"})),
    ],
)
def test_a_tasks_ids_are_read_as_those_of_predictions_are(name, content):
    write({name: content})
    assert find_task(name)[1].examples == {"test": [("7", "f", "s")]}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"test.csv": "code,summary\nf,s", "test.jsonl": json.dumps(ROW)}, "both the test split"),
        ({"test.csv": 'id,code,summary\n1,f,s\n1,"g\nh",s'}, "line 3: the id '1' is repeated"),
        ({"test.csv": "language,code,summary\ngo,f,s\n,g,s"}, "line 3: .* 'go' and 'lua'"),
    ],
)
def test_a_tasks_faults_are_named(files, message):
    write({f"lua/{name}": content for name, content in files.items()})
    with pytest.raises(HarnessError, match=message):
        find_task("lua")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"code_tokens": [], "docstring_tokens": [], "language": "go"}', "line 2: the function is in go, not ruby"),
        ("oops", "line 2: Invalid JSON: expected value at column 1"),
        ('{"x": ' + "[" * 202, "line 2: Invalid JSON: recursion limit"),
    ],
    ids=["language", "json", "nesting"],
)
def test_a_data_files_faults_are_named(line, message):
    write({"ruby/test.jsonl": f"\n{line}"})
    with pytest.raises(HarnessError, match=message):
        list(Folder(Path()).read("ruby", "test"))


@pytest.mark.parametrize(
    ("java", "script", "message"),
    [
        ("A | a\nA | b", "", "line 2: the id 'A' is repeated"),
        ("A | a\nB | b", "", r"java\.tok has the id 'B', and transcoder_test\.cpp\.tok does not"),
        ("A | a", "TOFILL" * 500, "unpacks past the limit of 4,096 bytes"),
    ],
    ids=["repeated", "unpaired", "bomb"],
)
def test_the_faults_of_transcoders_files_are_named(monkeypatch, java, script, message):
    monkeypatch.setattr(release, "_LARGEST_FILE", 4096)
    write({"transcoder_test.java.tok": java, "transcoder_test.cpp.tok": "A | a"})
    with zipfile.ZipFile(SCRIPTS_ARCHIVE, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("cpp/A.cpp", "java/A.java"):
            archive.writestr(name, script)
    with pytest.raises(HarnessError, match=message):
        load_split("java-to-cpp", "test", ".")


def test_codenet_metadata_from_a_spreadsheet():
    rows = "Export\nSubmission_ID; Language; Filename_Ext; Status\ns0; python; PY; Accepted \ns1; Python; py; Wrong\n"
    write({"net/metadata/p1.CSV": rows, "net/data/p1/Python/s0.py": "good", "net/data/p1/Python/s1.py": "bad"})
    assert list(documents(Path("net"), None)) == [("python", "good", None)]


def test_an_import_names_the_first_line_that_it_skips(capsys):
    write({"a.jsonl": '{" Language": "Python ", "code": "x"}\n{cut\n[]\n'})
    assert [each.fault or each.text for each in documents(Path("a.jsonl"), "java")] == ["x", "unreadable", "unreadable"]
    (line,) = capsys.readouterr().err.splitlines()
    assert "a.jsonl, line 2: not valid JSON" in line
