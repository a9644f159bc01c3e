import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import harness
from harness.api.folders import cache_folder
from harness_baselines.modeling.packing import Packed
from harness_experiments import reference
from tests.baselines.test_model import SOURCES, THREE, small_model
from tests.baselines.test_systems import brief


@torch.no_grad()
def test_fusion_weights_equal_the_librarys_without_padding():
    encoder, padded = small_model(THREE).eval().encoder, reference.pad(SOURCES)
    real = padded != reference.PAD
    output = encoder.stock(padded, attention_mask=real.long(), output_adapter_fusion_attentions=True)
    layers = output.adapter_fusion_attentions[",".join(THREE)].values()
    expected = torch.stack([torch.from_numpy(layer["output_adapter"])[real] for layer in layers])
    assert_close(encoder.fusion_weights(Packed.of(SOURCES)), expected, atol=1e-4, rtol=1e-4)


def test_attention_is_collected_once_shown_and_drawn(sample_dir, command):
    for system in ("fusion", "advfusion"):
        harness.run(
            system, "ruby-summ", preset="tiny", settings=brief(system, languages="ruby,go,php"), data_dir=sample_dir
        )
    plain, adversarial = harness.attention("fusion", "advfusion", plot="figures/attention.png")
    assert np.sum(plain.shares, 1) == pytest.approx([1, 1])
    assert (plain.adapters, plain.examples, plain.pieces) == (["ruby", "go", "php"], 40, adversarial.pieces)
    assert Path("figures/attention.png").read_bytes().startswith(b"\x89PNG")

    Path("mine.rb").write_text("\ufeffdef a?(b)\r\n  b==$c$\r\nend")
    (own,) = harness.attention("fusion", snippet="mine.rb", plot="mine.svg")
    assert ("".join(own.pieces), own.shares) == ("defa?(b)b==$c$end", plain.shares)
    assert np.shape(own.heatmap) == (len(own.pieces), 3)

    shutil.rmtree(cache_folder())
    result = command("attention", "fusion", "advfusion", python=["-X", "importtime"])
    assert f"{100 * adversarial.shares[1][2]:.1f}" in result.stdout
    assert " torch\n" not in result.stderr
    with pytest.raises(harness.HarnessError, match="--cache-dir"):
        harness.attention("fusion", example="3")
    with pytest.raises(harness.HarnessError, match="no fusion"):
        harness.attention(harness.score(["a"] * 40, "ruby-summ", data_dir=sample_dir))
