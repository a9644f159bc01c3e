import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.core import HarnessError
from harness.predictions import align, read_outputs, read_references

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
ROWS = [{"id": id, "prediction": texts[0]} for id, texts in enumerate(EXPECTED)]
FILES |= {
    "rows.txt": FILES["rows.jsonl"],
    "joined.jsonl": FILES["rows.jsonl"].replace("\n\n", "\n\ufeff"),
    "array.json": json.dumps(ROWS) + "\n",
    "indented.txt": json.dumps(ROWS, indent=2) + "\n",
    "mapping.json": json.dumps({row["id"]: row["prediction"] for row in ROWS}, indent=2) + "\n",
    "strings.json": json.dumps([row["prediction"] for row in ROWS]) + "\n",
    "lists.jsonl": "".join(json.dumps(texts) + "\n" for texts in EXPECTED),
    "spaces.tok": FILES["bars.tok"].replace("0 | ", "0\xa0|\xa0"),
    "ragged.csv": "Detail: x\n" * 12 + 'id,prediction,\n0,"Adds é, twice .",,\n1,\n2,a | b\u2028c,\n',
    "named.csv": '"cost, in $",id,prediction\n1,0,"Adds é, twice ."\n1,1,\n1,2,a | b\u2028c\n',
}
SAVINGS = {
    "clean": lambda text: text,
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": lambda text: text[:-1],
    "final blank lines": lambda text: text + "\n\n",
}


def read(tmp_path, name, content, ids=IDS, **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return align(read_outputs(path), ids, **options)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("saving", SAVINGS)
def test_every_format_however_it_is_saved(tmp_path, name, saving):
    assert read(tmp_path, name, SAVINGS[saving](FILES[name])) == EXPECTED


def test_gzip_and_folders(tmp_path):
    assert read(tmp_path, "rows.jsonl.gz", gzip.compress(FILES["rows.jsonl"].encode())) == EXPECTED
    (tmp_path / "outputs").mkdir()
    for id, (text,) in zip(IDS[:2], EXPECTED, strict=False):
        (tmp_path / "outputs" / f"{id}.txt").write_text(text, encoding="utf-8")
    (tmp_path / "outputs" / "2.txt.gz").write_bytes(gzip.compress(EXPECTED[2][0].encode()))
    for litter in (".DS_Store", "Thumbs.db"):
        (tmp_path / "outputs" / litter).write_bytes(b"\0\xff")
    assert align(read_outputs(tmp_path / "outputs"), IDS) == EXPECTED


def test_text_after_a_second_tab_is_kept(tmp_path):
    assert read(tmp_path, "a.txt", "0\ta\tb\n1\tc\n2\td\n")[0] == ["a\tb"]


def test_ranked_candidates(tmp_path):
    assert read(tmp_path, "a.jsonl", '{"id": 0, "prediction": ["a", "b"]}', ["0"]) == [["a", "b"]]
    assert read(tmp_path, "a.csv", 'id,prediction\n0,"[""a"", ""b""]"', ["0"]) == [["a", "b"]]
    assert read(tmp_path, "a.csv", "id,prediction\n0,\"['a', 'b\\n']\"", ["0"]) == [["a", "b\n"]]


def test_a_spreadsheets_quotes_are_removed_and_a_models_are_kept(tmp_path):
    assert read(tmp_path, "a.txt", '0\t"Says ""hi"""\n1\t"a, b"\n2\tc\n') == [['Says "hi"'], ["a, b"], ["c"]]
    assert read(tmp_path, "a.txt", '0\t"Says hi"\n1\t"a, b"\n2\t""\n') == [['"Says hi"'], ['"a, b"'], ['""']]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Gold\nID;Reference\n0;a b\n1.0;c\n"),
        ("a.csv", "summary\na b\nc\n"),
        ("a.csv", "id,prediction\n0,a b\n1,c\n"),
        ("examples.jsonl", '{"id":0,"reference":"a b","prediction":"x"}\n{"id":1,"reference":"c","prediction":"y"}'),
        ("test.jsonl", '{"docstring": "x", "docstring_tokens": ["a", "b"]}\n{"docstring_tokens": ["c"]}'),
        ("references.json", '["a b", "c"]'),
        ("generate.txt", "T-1\tc\nH-1\t-0.5\tx\nT-0\ta b\nH-0\t-0.5\ty\n"),
    ],
)
def test_references_come_from_the_column_that_holds_them(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_references(tmp_path / name).examples == [("0", "", "a b"), ("1", "", "c")]


@pytest.mark.parametrize(
    ("content", "message"), [("a\n\nb\n", "line 2: .*empty"), ("0\ta\n0\tb", "line 2: .*repeated")]
)
def test_a_bad_reference_is_named_by_its_line(tmp_path, content, message):
    (tmp_path / "gold.txt").write_text(content)
    with pytest.raises(HarnessError, match=message):
        read_references(tmp_path / "gold.txt")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "0\ta\n2\tc\n", r"1 missing \('1'\).*--subset"),
        ("a.txt", "1\ta\n2\tb\n3\tc\n", r"1 unknown \('3'\); 1 missing \('0'\)"),
        ("a.txt", "x_0\ta\nx_1\tb\nx_2\tc\n", r"3 unknown \('x_0'"),
        ("a.txt", "0\ta\n1\tb\n2\tc\n1\td\n", r"1 repeated \('1'\)\. See .*a\.txt, line 4\."),
        ("a.txt", "My outputs\n0\ta\n1\tb\n2\tc\n", r"unknown \('My outputs'\)\. See .*line 1\. .* from '0' to '2'"),
        ("a.txt", "a\nb\n", "2 predictions without ids, but the split has 3"),
        ("a.txt", "title\na\nb\nc\n", "4 predictions without ids"),
        ("a.txt", "0,a\n1,b\n2,c\n", "start with ids"),
        ("a.txt", '"0";"a"\n"1";"b"\n"2";"c"\n', "start with ids"),
        ("a.txt", "0 a\n1 b\n2 c\n", "start with ids"),
        ("a.txt", "", "no predictions"),
        ("a.txt", "0\ta\n".encode("utf-16"), "not UTF-8"),
        ("a.txt", "0\ta\n".encode("utf-16-le"), "not UTF-8"),
        ("a.txt.gz", gzip.compress(b"a\nb\nc\n")[:-9], "Cannot read"),
        ("a.jsonl", '{"id": 0, "prediction": "a"}\n{"id": 1,\n', "line 2: not valid JSON"),
        ("a.jsonl", '{"id": 0, "guess": "a"}', "line 1: .*'id', 'guess'"),
        ("a.json", '[\n["a"],\n["b"]\n["c"]\n]', "line 4: not valid JSON"),
        ("a.json", '{"0": "a", "1": "b", "2": "c", "1": "d"}', "the key '1' is repeated"),
        ("a.json", '["a", null, "c"]', r"1 missing \('1'\)\. See .*item 2"),
        ("a.csv", "id,prediction,Prediction\n0,a,b\n", "line 1: the column 'prediction' is repeated"),
        ("a.txt", "1. a\n2. b\n3. c\n", "start with ids or line numbers"),
        ("a.jsonl", '{"id": 0, "prediction": 3}', "line 1: the prediction must be text"),
        ("a.jsonl", '{"id": 0, "prediction": null}', r"3 missing \('0'"),
        ("a.jsonl", "[" * 200_000, "past the limit of 200 levels"),
        ("a.csv", "0,a\n1,b\n2,c\n", "needs a header"),
        ("a.csv", "id,prediction\n0,a, b\n", "line 2: 3 cells under 2 columns"),
        ("a.csv", 'id,prediction\n0,"a\n1,b\n2,c\n', "line 2: unexpected end"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(HarnessError, match=message):
        read(tmp_path, name, content)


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


PIECES = [*"01\t|,;\"'\n\r{}[]: \\", "id", "prediction", '"id":', '"prediction":', "null", "H-0\t-0.5\t", "T-1\t"]


@given(
    content=st.binary() | st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode),
    name=st.sampled_from(list(FILES)),
)
def test_any_file_is_read_or_refused(tmp_path_factory, content, name):
    try:
        assert len(read(tmp_path_factory.mktemp("files"), name, content)) == len(IDS)
    except HarnessError as error:
        assert name in str(error)
