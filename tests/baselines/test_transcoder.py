"""Small checkpoints in CodeGen's format, against a plain padded XLM and a plain fastBPE."""

import os
import pickle
import shutil
import subprocess
import sys
import threading
from collections import Counter, OrderedDict
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_sequence

import harness
from harness.core import HarnessError
from harness_baselines.catalog import create_system
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.packing import Packed
from harness_baselines.modeling.search import Search
from harness_baselines.transcoder import system
from harness_baselines.transcoder.bpe import FastBpe, joined, read_codes
from harness_baselines.transcoder.checkpoint import Checkpoint
from harness_baselines.transcoder.model import Xlm
from harness_baselines.transcoder.settings import TransCoderSettings
from harness_baselines.transcoder.translating import translate
from harness_experiments import reference
from harness_tasks.benchmarks.sample import problems
from harness_tasks.catalog import TASKS
from harness_tasks.sources import Sample

END, PAD, UNKNOWN = 1, 2, 3
WIDTH, HEADS, DEPTHS, TABLE, MAX_LEN = 32, 4, {"encoder": 3, "decoder": 2}, 40, 14
LANGUAGES = {"cpp_sa": 0, "java_sa": 1, "python_sa": 2}
JAVA, PYTHON = LANGUAGES["java_sa"], LANGUAGES["python_sa"]
FUNCTIONS = list(problems.functions("java").values())


def characters(word):
    return [*word[:-1], word[-1] + "</w>"]


def merged(symbols, pair):
    result = []
    for symbol in symbols:
        if result and (result[-1], symbol) == pair:
            result[-1] += symbol
        else:
            result.append(symbol)
    return result


def learn(text, count):
    """The most frequent pair, again and again."""
    words, merges = [characters(word) for word in dict.fromkeys(text.split())], []
    while len(merges) < count and (pairs := Counter(pair for word in words for pair in pairwise(word))):
        merges.append(max(pairs, key=pairs.get))
        words = [merged(word, merges[-1]) for word in words]
    return merges


def plain_bpe(text, merges):
    pieces = []
    for symbols in map(characters, text.split()):
        while known := [pair for pair in pairwise(symbols) if pair in merges]:
            symbols = merged(symbols, min(known, key=merges.index))
        pieces += [*(f"{symbol}@@" for symbol in symbols[:-1]), symbols[-1].removesuffix("</w>")]
    return pieces


MERGES = learn(" ".join(FUNCTIONS), 40)
COUNTS = Counter(plain_bpe(" ".join(FUNCTIONS), MERGES))
PIECES = ["<s>", "</s>", "<pad>", "<unk>", *(f"<special{n}>" for n in range(10)), *COUNTS]


def random_side(side, seed, width=WIDTH):
    shapes = {"layer_norm_emb": [width], "pred_layer.proj": [len(PIECES), width]}
    for n in range(DEPTHS[side]):
        shapes |= {f"ffns.{n}.lin1": [4 * width, width], f"ffns.{n}.lin2": [width, 4 * width]}
        shapes |= {f"layer_norm{kind}.{n}": [width] for kind in (1, 2, 15)[: 2 + (side == "decoder")]}
        for attention in ("attentions", "encoder_attn")[: 1 + (side == "decoder")]:
            shapes |= {f"{attention}.{n}.{name}_lin": [width, width] for name in ("q", "k", "v", "out")}
    random, state = partial(torch.randn, generator=torch.Generator().manual_seed(seed)), OrderedDict()
    for name, shape in shapes.items():
        state[f"{name}.weight"] = 1 + random(shape) / 8 if len(shape) == 1 else random(shape) * shape[1] ** -0.5
        state[f"{name}.bias"] = random(shape[0]) / 8
    # Small enough for the norm's epsilon to matter.
    for name, rows in {"embeddings": len(PIECES), "position_embeddings": TABLE, "lang_embeddings": 3}.items():
        state[f"{name}.weight"] = random(rows, width) / 300
    state["pred_layer.proj.weight"] *= 3
    state["pred_layer.proj.weight"][END] = 0
    state["pred_layer.proj.bias"][END] = 6.5  # So that hypotheses end at different steps.
    return state


def contents(**params):
    """What the trainer saves, its NumPy and torch objects included."""
    return {
        "epoch": 7,
        "n_total_iter": 700,
        "best_metrics": {"valid_java_sa-python_sa_mt_comp_acc": np.float64(0.4)},
        "best_stopping_criterion": None,
        "encoder": random_side("encoder", 0),
        "decoder": random_side("decoder", 1),
        "dico_id2word": dict(enumerate(PIECES)),
        "dico_word2id": {piece: id for id, piece in enumerate(PIECES)},
        "dico_counts": {piece: COUNTS[piece] for piece in PIECES},
        "params": {
            "n_heads": HEADS,
            "gelu_activation": False,
            "max_len": MAX_LEN,
            "lang2id": LANGUAGES,
            "bt_steps": [("java_sa", "python_sa", "java_sa")],
            "pred_probs": torch.tensor([0.8, 0.1, 0.1]),
            "mask_scores": np.ones(len(PIECES)),
            "mask_length_dist": torch.distributions.Categorical(torch.ones(3)),
        }
        | params,
    }


def save(saved, name="model.pth", zipped=True):
    torch.save(saved, name, _use_new_zipfile_serialization=zipped)
    return Path(name)


def write_codes(merges=MERGES, name="codes"):
    Path(name).write_text("".join(f"{a} {b} 5\n" for a, b in merges), encoding="utf-8")
    return Path(name)


def plain_side(state, ids, language, eps, activation, memory=None, sources=None):
    """Post-norm layers over the sum of three embeddings. [batch, length] to [batch, length, width]."""

    def linear(x, name):
        return F.linear(x, state[f"{name}.weight"], state[f"{name}.bias"])

    def norm(x, name):
        return F.layer_norm(x, [WIDTH], state[f"{name}.weight"], state[f"{name}.bias"], eps)

    def attend(x, keys, seen, name):
        q, k, v = (
            linear(y, f"{name}.{part}_lin").unflatten(2, (HEADS, -1)).transpose(1, 2)
            for y, part in ((x, "q"), (keys, "k"), (keys, "v"))
        )
        weights = (q @ k.mT / (WIDTH / HEADS) ** 0.5).masked_fill(~seen, -torch.inf).softmax(-1)
        return linear((weights @ v).transpose(1, 2).flatten(2), f"{name}.out_lin")

    length = ids.shape[1]
    places = state["position_embeddings.weight"][[min(place, TABLE - 1) for place in range(length)]]
    x = norm(state["embeddings.weight"][ids] + places + state["lang_embeddings.weight"][language], "layer_norm_emb")
    seen = (ids != PAD)[:, None, None] if memory is None else torch.ones(length, length).tril().bool()
    for n in range(DEPTHS["encoder" if memory is None else "decoder"]):
        x = norm(x + attend(x, x, seen, f"attentions.{n}"), f"layer_norm1.{n}")
        if memory is not None:
            x = norm(x + attend(x, memory, (sources != PAD)[:, None, None], f"encoder_attn.{n}"), f"layer_norm15.{n}")
        x = norm(x + linear(activation(linear(x, f"ffns.{n}.lin1")), f"ffns.{n}.lin2"), f"layer_norm2.{n}")
    return x if memory is None else linear(x, "pred_layer.proj")


def source_ids(text):
    return [END, *(PIECES.index(each) if each in PIECES else UNKNOWN for each in plain_bpe(text, MERGES)), END]


def plain_translations(saved, text, beam, eps=1e-12, length_penalty=0.5, steps=MAX_LEN - 2):
    source = torch.tensor([source_ids(text)])
    memory = plain_side(saved["encoder"], source, JAVA, eps, F.relu)

    def next_log_probs(prefixes):
        logits = plain_side(saved["decoder"], torch.tensor(prefixes), PYTHON, eps, F.relu, memory, source)
        return logits[:, -1].log_softmax(1)

    found = reference.beam_search(next_log_probs, END, Search(END, steps, beam, beam, length_penalty))
    return [" ".join(PIECES[id] for id in ids).replace("@@ ", "") for ids in found]


def translated(sources, checkpoint="model.pth", codes="codes", task="java-to-python", **changes):
    found = dict(translate(sources, Path(checkpoint), Path(codes), TASKS[task], TransCoderSettings(**changes), 1e-12))
    return [found[row] for row in range(len(sources))]


def run(name="transcoder", task="java-to-python", **changes):
    return harness.run(name, task, settings=changes, limit=2, metrics=["exact_match"], data_dir=Sample())


@pytest.fixture
def saved():
    write_codes()
    save(saved := contents())
    return saved


@settings(max_examples=150)
@given(st.text("aab#é▁ ", max_size=80), st.integers(1, 25), st.text("aaabb#é▁😀z@ \t", max_size=40))
def test_pieces_equal_fastbpes(corpus, count, text):
    merges = learn(f"{corpus} aa", count)
    for each in (text, corpus):
        pieces = FastBpe(merges).split(each)
        assert pieces == plain_bpe(each, merges)
        assert "@@" in each or joined(pieces).split() == each.split()


def test_a_byte_order_mark_drops_no_merge():
    path = write_codes()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    assert read_codes(path) == MERGES


def test_codes_are_cut_at_spaces_and_line_feeds_only():
    merges = [("#", "#"), ("\u2028", "\r"), ("##", "\xa0</w>")]
    assert read_codes(write_codes(merges)) == merges
    assert FastBpe([("l", "o"), ("lo", "w</w>")]).split("low lower ▁") == ["low", "lo@@", "w@@", "e@@", "r", "▁"]


@pytest.mark.parametrize(
    ("gelu", "eps", "precision", "tolerance"),
    [(False, 1e-12, "fp32", 1e-4), (True, 1e-5, "fp32", 1e-4), (False, 1e-5, "fp16", 0.05), (False, 1e-5, "bf16", 0.4)],
)
@torch.no_grad()
def test_logits_equal_the_padded_models(gelu, eps, precision, tolerance):
    saved, activation = contents(gelu_activation=gelu), F.gelu if gelu else F.relu
    random, hardware = np.random.default_rng(0), Hardware.detect(precision)
    sources = [random.integers(3, len(PIECES), length) for length in (2, 17, TABLE + 5, 9)]
    targets = torch.from_numpy(random.integers(3, len(PIECES), (len(sources), TABLE + 2)))
    padded = pad_sequence(list(map(torch.from_numpy, sources)), batch_first=True, padding_value=PAD)
    memory = plain_side(saved["encoder"], padded, JAVA, eps, activation)
    expected = plain_side(saved["decoder"], targets, PYTHON, eps, activation, memory, padded)

    model = Xlm(Checkpoint.read(save(saved)), "java", "python", eps, hardware)
    decoding = model.encode(Packed.of(sources).to(hardware.device), beam=1)
    logits = torch.stack([decoding.step(pieces.to(hardware.device)) for pieces in targets.T.contiguous()], dim=1)
    torch.testing.assert_close(logits[:, :, : len(PIECES)].float().cpu(), expected, atol=tolerance, rtol=0)


@pytest.mark.parametrize("beam", [1, 4])
def test_translations_equal_the_plain_search(saved, beam):
    sources = [*FUNCTIONS[:4], "return 😀 ;", ""]
    expected = [plain_translations(saved, source, beam) for source in sources]
    assert [each.candidates for each in translated(sources, beam=beam)] == expected
    assert {len(candidates) for candidates in expected} == {beam}
    assert len({len(candidates[0].split()) for candidates in expected}) > 1


def test_rows_say_what_was_cut(saved):
    saved["decoder"]["pred_layer.proj.bias"][END] = -100
    long, short = translated(["; " * 2047, ";"], save(saved))
    assert long.details == {"source_truncated": True, "cut_off": True}
    assert short == (plain_translations(saved, ";", 1), {"source_truncated": False, "cut_off": True})
    saved["decoder"]["pred_layer.proj.bias"][END] = 100
    assert translated([";"], save(saved)) == [([""], {"source_truncated": False, "cut_off": False})]


def test_every_layout_of_the_trainer_gives_the_same_model(saved):
    sides = {side: {name: each.half() for name, each in saved[side].items()} for side in DEPTHS}
    widened = {side: {name: each.float() for name, each in state.items()} for side, state in sides.items()}
    prefixed = {side: {f"module.{name}": each for name, each in state.items()} for side, state in sides.items()}
    separate = saved | sides | {f"decoder_{id}": random_side("decoder", 5) for id in LANGUAGES.values()}
    separate[f"decoder_{PYTHON}"] = separate.pop("decoder")
    # As NumPy 1 names its functions, in the format of PyTorch before 1.6.
    old = save(saved | prefixed, "old.pth", zipped=False)
    old.write_bytes(old.read_bytes().replace(b"numpy._core.", b"numpy.core."))
    expected = [plain_translations(widened, FUNCTIONS[0], 2)]
    for path in (old, save(separate)):
        assert [each.candidates for each in translated(FUNCTIONS[:1], path, beam=2)] == expected


class Call:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("call", [Call(os.mkdir, "harm"), Call(eval, "open('harm', 'w').close()")])
def test_a_pickle_that_would_run_code_is_refused(call, zipped, monkeypatch):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    with pytest.raises(HarnessError, match=r"it would run (\w+\.mkdir|eval)\.$"):
        Checkpoint.read(save(contents(extra=call), zipped=zipped))
    assert not Path("harm").exists()
    pickle.loads(pickle.dumps(call))
    assert Path("harm").exists()


def test_the_trainers_own_objects_stay_inert():
    parts = Checkpoint.read(save(contents() | {"impossible": Call(np.ndarray, (-1,))})).parts
    assert not isinstance(parts["impossible"], np.ndarray)
    assert not any(isinstance(score, np.generic) for score in parts["best_metrics"].values())
    with pytest.raises(pickle.UnpicklingError):
        torch.load("model.pth", weights_only=True)


@pytest.mark.parametrize("zipped", [True, False])
def test_a_truncated_checkpoint_is_refused(zipped):
    whole = save(contents(), zipped=zipped).read_bytes()
    for content in (b"<html>", *(whole[:length] for length in (0, 10, 2000, len(whole) // 2, len(whole) - 9))):
        Path("model.pth").write_bytes(content)
        with pytest.raises(HarnessError, match="cut short, damaged or no PyTorch file"):
            Checkpoint.read(Path("model.pth"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: saved.pop("params"), "params: Field required"),
        (lambda saved: saved.pop("decoder"), "it has no decoder"),
        (lambda saved: saved["params"].update(roberta_mode=True), "roberta_mode: Input should be False"),
        (lambda saved: saved["params"].update(n_heads=5), "width 32 for 5 heads"),
        (lambda saved: saved["params"].update(lang2id={"java": 0}), "knows java, and not java_sa"),
        (lambda saved: saved["params"].update(lang2id=LANGUAGES | {"java_sa": 3}), "no embedding for language 3"),
        (lambda saved: saved["dico_id2word"].pop(20), "dictionary is not numbered"),
        (lambda saved: saved["dico_id2word"].popitem(), "embeddings.weight has the wrong shape"),
        (lambda saved: saved["decoder"].pop("layer_norm15.1.bias"), "decoder lacks layer_norm15.1.bias"),
        (lambda saved: saved.update(encoder=random_side("encoder", 0, 16)), "differ in width"),
    ],
)
def test_another_kind_of_checkpoint_is_refused(saved, change, message):
    change(saved)
    with pytest.raises(HarnessError, match=rf"^Cannot use model.pth as a TransCoder checkpoint: .*{message}"):
        translated([";"], save(saved))


def test_other_wrong_files_are_refused(saved):
    Path("vocab").write_text("int 5\n")
    for files, message in [
        ({"checkpoint": "absent"}, "There is no file absent"),
        ({"checkpoint": str(save([1], "list.pth"))}, "its content: Input should be a valid dictionary"),
        ({"codes": "model.pth"}, "model.pth, line 1: fastBPE codes"),
        ({"codes": "vocab"}, "vocab, line 1: fastBPE codes"),
        ({"codes": str(write_codes([], "empty"))}, "holds no fastBPE codes"),
        ({"codes": str(write_codes(MERGES[:2], "part"))}, r"part makes only \d+% of the tokens"),
    ]:
        with pytest.raises(HarnessError, match=message):
            run(**{"checkpoint": "model.pth", "codes": "codes"} | files)


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        ("transcoder", {}, {"eps": 1e-12}),
        ("dobf", {}, {"eps": 1e-5}),
        (
            "dobf",
            {"layer_norm_eps": 1e-3, "length_penalty": 2, "max_new_tokens": 6},
            {"eps": 1e-3, "length_penalty": 2, "steps": 6},
        ),
    ],
)
def test_a_run_keeps_every_candidate(saved, name, changes, expected):
    rows = run(name, checkpoint="model.pth", codes="codes", beam=3, **changes).rows()
    assert [row["prediction"] for row in rows] == [
        plain_translations(saved, source, 3, **expected) for source in FUNCTIONS[:2]
    ]


def test_the_decode_stage_follows_the_content_of_both_files(saved):
    def key(checkpoint="model.pth"):
        return run(checkpoint=checkpoint, codes="codes").stages[-1].key

    first = key()
    assert key(shutil.copy("model.pth", "moved.pth")) == first
    write_codes([*MERGES, ("q", "q")])
    second = key()
    save(saved | {"decoder": random_side("decoder", 5)})
    assert len({first, second, key()}) == 3


def test_each_direction_gets_the_model_that_its_authors_chose():
    def model(name, task):
        return create_system(name, TASKS[task], "paper", {}, 42).plan(TASKS[task], None).model.name.split()[1]

    chosen = {task: model("transcoder", task) for task in TASKS if set(task.split("-to-")) <= {"java", "python", "cpp"}}
    assert chosen.pop("cpp-to-python") == chosen.pop("python-to-java") == "TransCoder_model_2.pth"
    assert list(chosen.values()) == ["TransCoder_model_1.pth"] * 4
    assert model("dobf", "python-to-java") == "translator_transcoder_size_from_DOBF.pth"


def test_planning_imports_no_torch():
    code = (
        "import sys; from harness_baselines.catalog import create_system; from harness_tasks.catalog import TASKS;"
        "task = TASKS['java-to-python']; create_system('dobf', task, 'paper', {}, 42).plan(task, None);"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_released_files_are_downloaded_once_and_only_whole(saved, tmp_path, monkeypatch):
    served = tmp_path / "served"
    served.mkdir()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    remedy = "--set checkpoint=FILE --set codes=FILE"
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(system, "MODELS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(system, "CODES", f"{system.MODELS}/codes")
        with pytest.raises(HarnessError, match=rf"model_1.pth \(404.*{remedy}"):
            run()
        (served / "TransCoder_model_1.pth").write_bytes(Path("model.pth").read_bytes()[:5000])
        with pytest.raises(HarnessError, match=f"cut short.*{remedy}"):
            run()
        shutil.copy("model.pth", served / "TransCoder_model_1.pth")
        (served / "codes").write_text("<html>Sign in</html>")
        with pytest.raises(HarnessError, match=f"codes, line 1.*{remedy}"):
            run()
        shutil.copy("codes", served)
        assert run().rows()[0]["prediction"] == plain_translations(saved, FUNCTIONS[0], 1)[0]
        shutil.rmtree(served)
        assert run(task="java-to-cpp").examples == 2
        server.shutdown()
