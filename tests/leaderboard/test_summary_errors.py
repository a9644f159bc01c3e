import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.languages.names import function_name
from harness_leaderboard.reports.summary_errors import CATEGORIES, categories

SOURCE = "def parse_header ( raw_line ) raw_line . split ( ':' ) end"
REFERENCE = "Splits one line of an HTTP header into its name and value ."


def row(prediction, source=SOURCE, reference=REFERENCE):
    return {"id": "0", "source": source, "reference": reference, "prediction": prediction}


@pytest.mark.parametrize(
    ("prediction", "category"),
    [
        (None, "empty"),
        (" . ", "empty"),
        ([REFERENCE.lower()[:-2], "second"], "exact"),
        ("Splits the the the line", "repetition"),
        ("Splits a line of a line of text", "repetition"),
        ("Parses the headers .", "restates the name"),
        ("Calls read_body on a line of the header", "unknown identifier"),
        ("Calls `chomp` on a line of the header", "unknown identifier"),
        ("Splits raw_line at a colon", "other"),
        ("Splits text", "too short"),
        (" ".join(f"word {n}" for n in range(20)), "too long"),
    ],
)
def test_each_rule(prediction, category):
    assert categories([row(prediction)]) == [category]


def test_generic_needs_five_different_inputs():
    rows = [row("Does the thing that it does best", source=f"def f{n} ( ) end") for n in range(5)]
    assert set(categories(rows)) == {"generic"}
    assert set(categories(rows[:4] * 3)) == {"other"}


@given(st.text(), st.text(), st.text())
def test_any_text_has_a_category(prediction, source, reference):
    assert categories([row(prediction, source, reference)])[0] in CATEGORIES


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("def self . valid? ( a ) b end", "valid?"),
        ("def run puts ( 1 ) end", "run"),
        ("async def fetch_all ( self ) : pass", "fetch_all"),
        ("func ( s * Server ) Close ( ) error { }", "Close"),
        ("func New ( f func ( int ) ) { }", "New"),
        ("public static function & getName ( $ a ) { }", "getName"),
        ("function ( a ) { return f ( a ) ; }", ""),
        ('@ SuppressWarnings ( "x" ) public List < T > toList ( int def ) { }', "toList"),
    ],
)
def test_function_names(source, name):
    assert function_name(source) == name


def test_the_breakdown_of_real_outputs_adds_up(real_data, command):
    run = harness.score(real_data / "outputs/summarization/codebert.ruby.test.output", "ruby-summ", data_dir=real_data)
    (breakdown,) = harness.errors(run).breakdowns
    assert breakdown.counts.total() == sum(count for count, _ in breakdown.strata.values()) == 1261
    assert sum(count * score for count, score in breakdown.strata.values()) / 1261 == pytest.approx(12.271072)
    assert all(name in command("errors", run.path).stdout for name in ("generic", "up to 50 tokens"))


def test_the_score_by_truncation(sample_dir):
    settings = {"steps": 2, "source_length": 18}
    run = harness.run("codebert", "ruby-summ", preset="tiny", settings=settings, data_dir=sample_dir)
    strata = harness.errors(run).breakdowns[0].strata
    assert strata["truncated"][0] + strata["read whole"][0] == 40
