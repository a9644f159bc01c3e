import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.metrics.smoothed_bleu import sentence_score
from harness_experiments import reference

words = st.lists(st.sampled_from(["a", "b", "A", "c_d", "3.1", ".", "é"]), max_size=14).map(" ".join)


@pytest.mark.parametrize(
    ("gold", "prediction", "score"),
    [
        ("a b c d", "a b c d", 100),
        ("a b c d", "", 1.831563889),
        ("a", "", 36.78794412),
        ("", "", 100),
        ("a b c d", "a", 22.31301601),
        ("a b c d", "x y z", 4.617898267e-76),
        ("a b c d e f", "a b x d e f g", 40.6149258),
        ("Returns the user_id .", "returns user id", 30.18153516),
        ("get the <b> &amp; 3.14 value", "Get the value 3.14", 21.56377403),
    ],
)
def test_values_of_the_official_evaluator(gold, prediction, score):
    assert 100 * sentence_score(prediction, gold) == pytest.approx(score, rel=1e-8, abs=0)


@given(words | st.text(), words | st.text())
def test_equals_the_plain_definition(prediction, gold):
    assert sentence_score(prediction, gold) == pytest.approx(reference.smoothed_bleu(prediction, gold), abs=0, rel=1e-9)


@given(st.text())
def test_a_reference_is_its_own_perfect_prediction(text):
    assert sentence_score(text, text) == 1


@pytest.mark.parametrize(
    ("language", "split", "score"),
    [
        ("ruby", "test", 12.271072),
        ("ruby", "valid", 13.652032),
        ("javascript", "test", 13.672031),
        ("python", "test", 17.076426),
    ],
)
def test_real_outputs_get_the_official_evaluators_scores(real_data, language, split, score):
    outputs = real_data / "outputs" / "summarization" / f"codebert.{language}.{split}.output"
    data = {"references": outputs.with_suffix(".gold")} if language == "python" else {"data_dir": real_data}
    run = harness.score(outputs, f"{language}-summ", split=split, **data)
    assert round(run.scores["smoothed_bleu"], 6) == score
    assert run.official
