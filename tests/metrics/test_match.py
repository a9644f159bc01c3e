"""BLEU, exact match and CodeBLEU."""

import math
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from codebleu import calc_codebleu, dataflow_match
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.core import Example, Split
from harness.languages import TOKENIZED, trees
from harness.metrics import METRICS, data_flow
from harness.metrics.submission import Submission
from harness_tasks.benchmarks.sample import problems
from harness_tasks.catalog import TASKS

MATCH = ["bleu", "exact_match", "codebleu"]
BRACES = "int f ( ) { int a = n , b ; for ( int x : xs ) { } if ( a ) b = a ++ ; else while ( b ) a += g ( b ) ; }"
RULED = {
    "java": [BRACES],
    "cpp": [BRACES],
    "python": [
        "def f ( a , b = c ) : a [ b ] = b [ a ] ; a , b = b , a + 1 ; return g ( a , [ x + a for x in b if x ] , x )",
        "for i , j in a , ( b + i ) : a += j * i",
        "while a < b : a , b = [ ] , a",
    ],
}


def measure(name, language, predictions, references):
    task = next(task for task in TASKS.values() if task.target == language)
    split = Split("", "test", [Example(str(row), "", text) for row, text in enumerate(references)], "", False)
    statistics = METRICS[name].measure(Submission(task, split, [[text] for text in predictions], None))
    return METRICS[name].aggregate(statistics), METRICS[name].parts(statistics)


def functions(language):
    return list(problems.functions(language).values())


def test_bleu_is_corpus_level_with_every_order_smoothed():
    score, _ = measure("bleu", "cpp", ["a b c ;", "x ;"], ["a b d ;", "x ; y ;"])
    assert score == pytest.approx(100 * math.exp(1 - 8 / 6) * (6 / 7 * 3 / 5 * 1 / 3 * 1 / 2) ** 0.25)


@pytest.mark.parametrize("language", TOKENIZED)
@pytest.mark.parametrize("name", MATCH)
def test_plain_references_score_100_and_empty_predictions_0(language, name):
    references = functions(language)
    plain = [f"```\n{TOKENIZED[language].syntax.detokenize(line)}\n```" for line in references]
    assert measure(name, language, plain, references)[0] == pytest.approx(100)
    assert measure(name, language, [""] * len(references), references)[0] == 0


def test_only_java_ignores_a_leading_public():
    assert measure("exact_match", "java", ["public int f(){}"], ["int f ( ) { }"])[0] == 100
    assert measure("exact_match", "cpp", ["public int f(){}"], ["int f ( ) { }"])[0] == 0


@pytest.mark.parametrize("language", TOKENIZED)
def test_codebleus_parts_equal_the_packages(language):
    references = functions(language)
    predictions = [line.replace(" n ", " m ").replace(" + ", " - ") for line in references[1:] + references[:1]]
    score, parts = measure("codebleu", language, predictions, references)
    expected = calc_codebleu(references, predictions, language)
    assert [score, *parts.values()] == pytest.approx([100 * value for value in expected.values()])


@given(st.randoms(), st.sampled_from(list(TOKENIZED)), st.sampled_from([0, 0.02, 0.2]))
def test_the_outline_has_the_whole_trees_data_flow(random, language, damage):
    tokens = random.choice([*functions(language), *RULED[language]]).split()
    noise = [*tokens, "", "é", '"', "#", "/*", "*/"]
    line = " ".join(random.choice(noise) if random.random() < damage else token for token in tokens)
    tree = trees.parse(language, line)
    parser = SimpleNamespace(parse=lambda _: tree)
    whole = dataflow_match.get_data_flow(line, [parser, dataflow_match.dfg_function[language]])
    expected = [(name, relation, *parents) for name, relation, parents in dataflow_match.normalize_dataflow(whole)]
    assert data_flow.edges(language, line, tree.root_node) == expected


def test_no_data_flow_counts_as_0_and_none_in_the_references_is_left_out():
    score, parts = measure("codebleu", "java", ["x"] * 7, functions("java"))
    assert parts["data_flow"] == 0
    assert score < 1
    score, parts = measure("codebleu", "java", ["int f ( ) { return 2 ; }"], ["int f ( ) { return 1 ; }"])
    assert list(parts) == ["ngram", "weighted_ngram", "syntax"]
    assert score == pytest.approx(sum(parts.values()) / 3)


def test_codebleu_does_not_depend_on_the_hash_seed():
    program = """
from harness.metrics.code_structure import counts
line = "int f ( int a , int b , int c ) { int d = 0 ; while ( a > 0 ) { d = a + b * c ; a = d - c + b ; } }"
print(counts("java", line.replace("b", "z").replace("c", "y").split(), line.split()))
"""
    environments = ({**os.environ, "PYTHONHASHSEED": str(seed)} for seed in range(6))
    assert len({subprocess.check_output([sys.executable, "-c", program], env=each) for each in environments}) == 1


@pytest.mark.parametrize("language", TOKENIZED)
@pytest.mark.parametrize(
    "odd",
    [
        "int f ( ) { " + "while ( a ) " * 60 + "a = b ; }",
        "int f ( ) { a = " + "( " * 9000 + "1 " + ") " * 9000 + "; }",
        "int f ( ) { a [ g ( " + " , ".join(f"v{n}" for n in range(1400)) + " ) ] ++ ; }",
        "int f ( ) {\n" + "a<" * 30000,
        "`" * 60000,
        "\ud800 \0 '" * 9000,
    ],
    ids=["nested loops", "nested brackets", "wide update", "babble", "fences", "noise"],
)
def test_an_odd_prediction_neither_stalls_nor_ends_the_run(language, odd):
    assert 0 <= measure("codebleu", language, [odd], functions(language)[:1])[0] < 20


@given(st.randoms(), st.sampled_from(list(TOKENIZED)), st.sampled_from(MATCH))
def test_scores_stay_in_range_and_ignore_the_order_of_examples(random, language, name):
    references = random.sample(functions(language), 3)
    predictions = [" ".join(random.choices(line.split(), k=random.randrange(40))) for line in references]
    score, _ = measure(name, language, predictions, references)
    assert 0 <= score <= 100
    assert score == pytest.approx(measure(name, language, predictions[::-1], references[::-1])[0])


@pytest.mark.parametrize(
    ("task", "bleu", "codebleu"), [("java-to-python", 34.48, 40.03), ("python-to-java", 34.47, 31.92)]
)
def test_copying_the_source(real_data, task, bleu, codebleu):
    source = real_data / "transcoder" / f"transcoder_test.{TASKS[task].language}.tok"
    run = harness.score(source, task, data_dir=real_data, metrics=MATCH)
    assert (run.examples, run.official, round(run.scores["bleu"], 2)) == (948, True, bleu)
    assert run.scores["codebleu"] == pytest.approx(codebleu, abs=0.2)
