import gzip
import json
import keyword
import random
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.api.data import corpora
from harness.api.folders import cache_folder
from harness.languages import LANGUAGES
from harness.support import parallel
from harness_tasks.benchmarks.transcoder import functions_in
from harness_tasks.corpora import imported, shards
from harness_tasks.corpora.decontamination import HeldOut
from harness_tasks.corpora.standalone import standalone_functions
from harness_tasks.corpora.training_data import TrainingData
from harness_tasks.data_files import DataFiles
from harness_tasks.sources import Folder
from tests.baselines.test_translation_systems import brief

JAVA = """package a;
public class A {
    /** Doubles. */
    @Deprecated public static int twice(int n) { return 2 * n; // really
    }
    int own() { return 1; }
    static native void outside();
    enum E { X; static String gap() { return " "; } }
}"""
PYTHON = '''import os
@cached
def twice(n):
    """Doubles."""
    def inner(): return n
    return 2 * inner()
class A:
    def own(self): return 1
def old(n):
    print "old"
'''
FOUND = {
    "java": ["public static int twice ( int n ) { return 2 * n ; }", 'static String gap ( ) { return " ▁ " ; }'],
    "python": [
        "def twice ( n ) : NEW_LINE INDENT def inner ( ) : return n NEW_LINE return 2 * inner ( ) NEW_LINE DEDENT"
    ],
}


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = "".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in content)
    data = content if isinstance(content, bytes) else content.encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def stored(corpus):
    return {language: [example.source for example in corpus.split(language).examples] for language in FOUND}


def test_a_folder_of_source_files():
    write("src/A.java", JAVA)
    write("src/copy/A.JAVA", "\ufeff" + JAVA.replace("\n", "\r\n"))
    write("src/copy/B.java", JAVA.replace("class A", "class B"))
    write("src/broken.java", "class { static int f( {")
    write("src/a.py", PYTHON)
    write("src/latin.py", b"def f(): return '\xe9'")
    write("src/huge.py", "#" * 2**21)
    write("src/long.py", f"def f(): return [{'1, ' * 200}]")
    write("src/.git/hook.py", "def hidden(): pass")
    corpus = harness.import_corpus(["src"])
    assert stored(corpus) == FOUND
    assert [list(own.values()) for own in corpus.counts.values()] == [
        [4, 0, 0, 1, 1, 4, 0, 2, 2],
        [4, 1, 1, 0, 0, 2, 1, 0, 1],
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"000.json.gz": [{"path": "x/A.java", "content": JAVA}, {"path": "a.py", "content": PYTHON}, {"path": "b.py"}]},
        {"a.jsonl": [{"Language": "Java", "Code": JAVA}, "", "{cut", "[]", {"lang": "python", "text": PYTHON}]},
        {
            "python/a.jsonl": [{"code": PYTHON}, {"language": "go", "code": "def f(): 1"}],
            "java.jsonl": [{"code": JAVA}],
        },
        {"a.jsonl.gz": [{"language": language, "code": line} for language, own in FOUND.items() for line in own]},
    ],
    ids=["bigquery", "fields", "named by path", "tokenized"],
)
def test_rows_of_json(files):
    for name, rows in files.items():
        write(f"rows/{name}", rows)
    write("rows/z.jsonl", b"\xff\xfe")
    assert stored(harness.import_corpus(["rows"])) == FOUND


def test_only_accepted_solutions_of_project_codenet(real_data):
    lines = (real_data / "codenet/p02014.csv").read_text().splitlines()
    lines += [
        f"s{n},p02014,u1,1,Python,Python3,py,{status},1,1,1," for n, status in enumerate(["Accepted", "Wrong Answer"])
    ]
    write("Project_CodeNet/metadata/p02014.csv", lines)
    write("Project_CodeNet/metadata/problem_list.csv", "id,name\n")
    expected = {"java": [], "python": []}
    for id, _, _, _, language, _, suffix, status, *_ in (line.split(",") for line in lines[1:]):
        code = f"class Main {{ static void {id}() {{}} }}" if language == "Java" else f"def {id}(): pass"
        write(f"Project_CodeNet/data/p02014/{language}/{id}.{suffix}", code)
        if status == "Accepted" and language in ("Java", "Python"):
            expected[language.lower()] += standalone_functions(language.lower(), code)
    assert stored(harness.import_corpus(["Project_CodeNet"])) == expected
    assert "def s0 ( ) : pass NEW_LINE" in expected["python"]


def test_many_shards_from_many_processes_keep_their_order(monkeypatch):
    monkeypatch.setattr(shards, "_SHARD_ROWS", 100)
    monkeypatch.setattr(shards, "_READ_ROWS", 64)
    monkeypatch.setattr(imported, "_BATCH_CHARACTERS", 300)
    write("a.jsonl", [{"code": f"def f{n % 700}(): pass # {n}"} for n in range(900)])
    corpus = harness.import_corpus(["a.jsonl"], language="Python")
    examples, expected = corpus.split("python").examples, [f"def f{n} ( ) : pass NEW_LINE" for n in range(700)]
    assert len(list(corpus.path.glob("python-*.arrow"))) > 5
    kept = np.random.default_rng(0).random(700) < 0.3
    assert [example.source for example in examples.only(kept)[5:]] == list(np.array(expected)[kept][5:])
    assert examples.only(kept)[-1].source == expected[np.flatnonzero(kept)[-1]]


def test_parallel_work_reads_only_a_little_ahead():
    read = []
    results = parallel.in_parallel(abs, (read.append(n) or -n for n in range(10_000)))
    assert [next(results) for _ in range(3)] == [0, 1, 2]
    assert len(read) < 2000
    results.close()


def test_mistakes_and_damage_are_named_and_lose_nothing():
    write("src/a.py", PYTHON)
    write("unnamed.jsonl", [{"code": PYTHON}])
    corpus = harness.import_corpus(["src"])
    for arguments, message in [
        ({"paths": ["src"]}, "already a corpus named src"),
        ({"paths": ["src"], "name": "../up"}, "cannot be named"),
        ({"paths": ["absent"]}, "does not exist"),
        ({"paths": ["unnamed.jsonl"]}, "--language"),
    ]:
        with pytest.raises(harness.HarnessError, match=message):
            harness.import_corpus(**arguments)
    assert [each.path for each in corpora()] == [corpus.path]
    assert stored(harness.import_corpus(["unnamed.jsonl"], language="python")) == stored(corpus)
    shard = corpus.path / "python-00000.arrow"
    shard.write_bytes(shard.read_bytes()[:-9])
    with pytest.raises(harness.HarnessError, match="damaged"):
        stored(corpus)


@given(st.text("def f(:)\n x=1\"'{};@static", max_size=60), st.sampled_from(["java", "python"]))
def test_any_text_gives_functions_or_is_unparsable(text, language):
    assert all(line and "\n" not in line for line in standalone_functions(language, text) or [])


COUNT = """static int count(int a[], int n, int k) {
    int found = 0; for (int i = 0; i < n; i++) if (a[i] % k == 0) found += a[i] / 2; return found; }"""


@pytest.mark.parametrize(
    ("code", "matches"),
    [
        (COUNT, True),
        (
            """public static long total(long[] xs, int size, int d) { long sum = 0;
            for (int j = 0; j < size; j++) { if ((xs[j] % d) == 0) { sum += xs[j] / 2; } } return (sum); }""",
            True,
        ),
        (COUNT.replace("/ 2", "/ 3"), True),
        (
            "int f(int a[], int n) { int m = 0; for (int i = 0; i < n; i++) if (a[i] > m) m = a[i]; return m; }",
            False,
        ),
        ("static void f() {}", False),
        ("", False),
    ],
)
def test_near_copies_match_and_other_functions_do_not(code, matches):
    tokenize = LANGUAGES["java"].syntax.tokenize
    assert HeldOut([tokenize(COUNT)]).is_clean([tokenize(code)]).tolist() == [not matches]


@pytest.mark.parametrize("language", ["java", "python"])
def test_every_renamed_held_out_function_matches(real_data, language, tmp_path):
    functions, rng = (
        list(functions_in(language, "valid", DataFiles(Folder(real_data), tmp_path)).values()),
        random.Random(0),
    )

    def renamed(line):
        variables = set(re.findall(r"(?<!\. )\b([a-z]\w*) (?:=|,|\+=) ", line)) - {
            *keyword.kwlist,
            "true",
            "false",
            "null",
        }
        names = {name: f"v{rng.randrange(10**9)}" for name in sorted(variables)}
        return " ".join(names.get(token, token) for token in line.split())

    assert not HeldOut(functions).is_clean(list(map(renamed, functions))).any()


def test_the_contaminated_corpus_is_cleaned_by_default_and_the_run_says_so(real_data, command):
    result = command("data", "import", real_data / "monolingual", "--data-dir", real_data)
    reported = [int(n.replace(",", "")) for n in re.search(r"valid or test +(\S+) +(\S+)", result.stdout).groups()]
    assert min(reported) > 1000
    assert "monolingual" in command("data", "list").stdout
    settings = brief("plbart-bt", corpus="monolingual")
    run = harness.run(
        "plbart-bt", "java-to-python", preset="tiny", settings=settings, limit=2, metrics=["bleu"], data_dir=real_data
    )
    assert [data.removed for data in run.training_data if data.split == "monolingual"] == reported
    assert "corpus=monolingual" in run.notes
    data = TrainingData(Folder(real_data), cache_folder())
    for language in FOUND:
        held_out = {
            line
            for name in ("valid", "test")
            for line in functions_in(language, name, DataFiles(Folder(real_data), None)).values()
        }
        clean, whole = (
            {each.source for each in data.monolingual(language, "monolingual", on).examples} for on in (True, False)
        )
        assert (len(clean & held_out), len(whole & held_out) > 900) == (0, True)
