import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import predictions
from harness.core import HarnessError
from harness.predictions import align, read_entries

IDS = ["0", "1", "2"]
EXPECTED = [["Adds é, twice ."], [""], ["a | b\u2028c"]]
FILES = {
    "tabs.txt": "2\ta | b\u2028c\n0\tAdds é, twice .\n1\t\n",
    "trimmed.output": "0\tAdds é, twice .\n\n1\n2\ta | b\u2028c\n",
    "bars.tok": "0 | Adds é, twice .\n1 |\n2 | a | b\u2028c\n",
    "lines.txt": "Adds é, twice .\n\na | b\u2028c\n",
    "commas.csv": 'id,prediction\n0,"Adds é, twice ."\n1.0,\n,\n2,a | b\u2028c\n',
    "titled.CSV": "My outputs\n\nPrediction;Note;ID\nAdds é, twice .;x;0\n;y;1\na | b\u2028c;z;2\n",
    "headed.tsv": "id\tprediction\n0\tAdds é, twice .\n1\t\n2\ta | b\u2028c\n",
    "rows.jsonl": '{"id": 0, "prediction": "Adds é, twice ."}\n\n{"ID": "1", "Prediction": [""]}\n'
    '{"id": 2.0, "prediction": "a | b\u2028c"}\n',
}
FILES["rows.txt"] = FILES["rows.jsonl"]
SAVINGS = {
    "clean": lambda text: text,
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": lambda text: text[:-1],
    "final blank lines": lambda text: text + "\n\n",
}


def read(tmp_path, name, content, ids=IDS, **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return align(read_entries(path), ids, name, **options)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("saving", SAVINGS)
def test_every_format_however_it_is_saved(tmp_path, name, saving):
    assert read(tmp_path, name, SAVINGS[saving](FILES[name])) == EXPECTED


def test_gzip_and_folders(tmp_path):
    assert read(tmp_path, "rows.jsonl.gz", gzip.compress(FILES["rows.jsonl"].encode())) == EXPECTED
    (tmp_path / "outputs").mkdir()
    for id, (text,) in zip([*IDS, ".DS_Store"], [*EXPECTED, ["junk"]], strict=True):
        (tmp_path / "outputs" / f"{id}.txt").write_text(text, encoding="utf-8")
    assert align(read_entries(tmp_path / "outputs"), IDS, "outputs") == EXPECTED


def test_text_after_a_second_tab_is_kept(tmp_path):
    assert read(tmp_path, "a.txt", "0\ta\tb\n1\tc\n2\td\n")[0] == ["a\tb"]


def test_ranked_candidates(tmp_path):
    assert read(tmp_path, "a.jsonl", '{"id": 0, "prediction": ["a", "b"]}', ["0"]) == [["a", "b"]]
    assert read(tmp_path, "a.csv", 'id,prediction\n0,"[""a"", ""b""]"', ["0"]) == [["a", "b"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "0\ta\n2\tc\n", r"1 missing \('1'\).*--allow-missing"),
        ("a.txt", "1\ta\n2\tb\n3\tc\n", r"1 unknown \('3'\); 1 missing \('0'\)"),
        ("a.txt", "x_0\ta\nx_1\tb\nx_2\tc\n", r"3 unknown \('x_0'"),
        ("a.txt", "0\ta\n1\tb\n2\tc\n1\td\n", r"1 repeated \('1'\)"),
        ("a.txt", "My outputs\n0\ta\n1\tb\n2\tc\n", r"unknown \('My outputs'\)"),
        ("a.txt", "a\nb\n", "2 predictions without ids, but the split has 3"),
        ("a.txt", "title\na\nb\nc\n", "4 predictions without ids"),
        ("a.txt", "0,a\n1,b\n2,c\n", "start with ids"),
        ("a.txt", '"0";"a"\n"1";"b"\n"2";"c"\n', "start with ids"),
        ("a.txt", "0 a\n1 b\n2 c\n", "start with ids"),
        ("a.txt", "", "no predictions"),
        ("a.txt", "0\ta\n".encode("utf-16"), "not UTF-8"),
        ("a.txt", "0\ta\n".encode("utf-16-le"), "not UTF-8"),
        ("a.txt.gz", gzip.compress(b"a\nb\nc\n")[:-9], "Cannot read"),
        ("a.jsonl", '{"id": 0, "prediction": "a"}\n{"id": 1,\n', "line 2: not one JSON object"),
        ("a.jsonl", '{"id": 0, "output": "a"}', "line 1: .*'prediction'"),
        ("a.jsonl", '{"id": 0, "prediction": 3}', "line 1: the prediction must be text"),
        ("a.jsonl", '{"id": 0, "prediction": null}', r"3 missing \('0'"),
        ("a.jsonl", "[" * 200_000, "nested too deeply"),
        ("a.csv", "0,a\n1,b\n2,c\n", "needs a header"),
        ("a.csv", "id,prediction\n0,a, b\n", "line 2: 3 cells under 2 columns"),
        ("a.csv", 'id,prediction\n0,"a\n1,b\n2,c\n', "line 4: unexpected end"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(HarnessError, match=message):
        read(tmp_path, name, content)


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(predictions, "LARGEST_FILE", 100)
    with pytest.raises(HarnessError, match="past the limit"):
        read(tmp_path, "a.txt.gz", gzip.compress(b"a\n" * 1000))


@pytest.mark.parametrize("content", ["a\nb\nc\n", "a\nb\n", "0\ta\n1\tb\n2\tc\n", "0\ta\n1\tb\n"])
def test_a_limit_takes_a_whole_file_or_just_its_start(tmp_path, content):
    assert read(tmp_path, "a.txt", content, limit=2) == [["a"], ["b"]]


texts = st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\r")), min_size=1, max_size=5)


@given(texts=texts, separator=st.sampled_from(",;\t"))
def test_json_and_csv_keep_any_text(tmp_path_factory, texts, separator):
    folder, ids = tmp_path_factory.mktemp("files"), [str(row) for row in range(len(texts))]
    rows = [{"id": id, "prediction": text} for id, text in zip(ids, texts, strict=True)]
    table = io.StringIO()
    writer = csv.DictWriter(table, ["id", "prediction"], delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(rows)
    lines = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    assert read(folder, "a.jsonl", lines, ids) == [[text] for text in texts]
    assert read(folder, "a.csv", table.getvalue(), ids) == [[text] for text in texts]


@given(content=st.binary() | st.text('01\t|,;"\n{}[]: idprecton').map(str.encode), name=st.sampled_from(list(FILES)))
def test_any_file_is_read_or_refused(tmp_path_factory, content, name):
    try:
        assert len(read(tmp_path_factory.mktemp("files"), name, content)) == len(IDS)
    except HarnessError as error:
        assert name in str(error)
