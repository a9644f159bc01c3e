import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import ProphetNetTokenizer

from harness.core import Example, Split
from harness_baselines.backbones.families import ROBERTA
from harness_baselines.backbones.roberta import create_random
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.modeling.output import IGNORED
from harness_baselines.summarizers.recipes import Architecture, LanguageAdapter, Muting
from harness_baselines.summarizers.stages.batches import MaskedPairs, Pool, Summaries
from harness_baselines.training.batches import pack
from harness_baselines.training.schedule import Schedule
from harness_tasks.benchmarks.sample import summaries

SCHEDULE = Schedule(10, 1.0, 2, 48, 1, 1, "auto", 0)
PAIRS = summaries.pairs("ruby", "train")


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backbone")
    split = Split("ruby", "train", [Example("", *pair) for pair in PAIRS], "", False)
    create_random(folder, ROBERTA.tiny_shape, [split], 0)
    return Vocabulary(folder)


@pytest.fixture(scope="module")
def pool(vocabulary):
    return Pool(*map(vocabulary.encode, zip(*PAIRS, strict=True)), np.repeat(["ruby", "go"], 80))


def test_the_rate_warms_up_and_decays_linearly():
    assert [SCHEDULE.rate(step) for step in (0, 1, 2, 6, 9)] == [0.5, 1, 1, 0.5, 0.125]


def test_each_epoch_is_a_new_order_of_every_row(pool):
    first, second, third = (
        np.concatenate([pool.rows_for(step, SCHEDULE) for step in range(10)]).reshape(3, 160).tolist()
    )
    assert sorted(first) == sorted(second) == sorted(third) == list(range(160))
    assert first != second


@given(text=st.text(max_size=100) | st.just("'<s>' + \"</s> <pad> <mask>\" ."))
def test_text_survives_the_tokenizer(vocabulary, text):
    assert vocabulary.decode(vocabulary.encode([text])[0].tolist()) == text


def test_a_tokenizer_that_has_no_fast_form_is_used_as_it_is(tmp_path):
    (tmp_path / "words").write_text("\n".join(["[PAD]", "[SEP]", "[X_SEP]", "[UNK]", "[MASK]", "get", "##s", "."]))
    ProphetNetTokenizer(tmp_path / "words").save_pretrained(tmp_path)
    (tmp_path / "backbone.json").write_text('{"start": null, "end": 1, "mask": 4}')
    vocabulary = Vocabulary(tmp_path)
    assert vocabulary.encode(["gets ."])[0].tolist() == [5, 6, 7]
    assert vocabulary.decode([1, 5, 6, 7, 99]) == "gets ."


@given(st.integers(8, 40).flatmap(lambda most: st.tuples(st.just(most), st.lists(st.integers(1, most), min_size=1))))
def test_fillers_reach_a_bucket_and_are_legal_sequences(case):
    longest, lengths = case
    packed = pack([np.ones(length, int) for length in lengths], longest, fill=True)
    assert len(packed.ids) % (2 * longest) == 0
    assert packed.offsets.diff()[:-3].tolist() == lengths
    assert 1 <= packed.offsets.diff().min() <= packed.offsets.diff().max() <= packed.longest == longest


@pytest.mark.parametrize(("adapter", "columns"), [(None, [1, 0, 1]), ("php", [2, 2, 2])])
def test_each_example_mutes_the_right_adapter(vocabulary, pool, adapter, columns):
    collate = Summaries(vocabulary, Architecture(12, 8, 1, 1, 0), ["go", "ruby", "php"], Muting("drop", adapter))
    batch = collate(pool, [0, 159, 3], 0, True)
    assert [part.nonzero()[:, 1].unique().tolist() for part in batch.sources.split(batch.muted)] == [
        *([column] for column in columns),
        *[[]] * 3,
    ]
    assert batch.muted[: batch.sources.offsets[3]].any(1).all()
    inputs, labels = batch.targets.split(batch.targets.ids)[0].tolist(), batch.targets.split(batch.labels)[0].tolist()
    assert inputs == [vocabulary.start, *pool.targets[0][:6]]
    assert labels == [*pool.targets[0][:6], vocabulary.end]


@pytest.mark.parametrize("fill", [False, True])
def test_masking_hides_the_stated_share_of_real_text(vocabulary, pool, fill):
    batch = MaskedPairs(vocabulary, LanguageAdapter("ruby", 8, 0.15, 64, 0, SCHEDULE))(pool, range(160), 0, fill)
    start, end = [vocabulary.start], [vocabulary.end]
    original = np.concatenate([[*start, *pool.targets[n], *end, *pool.sources[n], *end] for n in range(160)])
    chosen, labels = batch.chosen[batch.labels != IGNORED].numpy(), batch.labels[batch.labels != IGNORED].numpy()
    assert (original[chosen] == labels).all()
    assert not np.isin(labels, start + end).any()
    assert len(set(chosen)) == len(chosen) == pytest.approx(0.15 * (len(original) - 3 * 160), rel=0.03)
    assert (batch.sources.ids[chosen] == vocabulary.mask).float().mean() == pytest.approx(0.8, abs=0.05)
    assert set(np.flatnonzero(batch.sources.ids[: len(original)].numpy() != original)) <= set(chosen)
