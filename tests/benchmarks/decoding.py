"""Times beam 10 on real sources beside `generate()`, for a fixed number of steps with random weights.

`generate()` cannot drive the summarizer's stock decoder, so it gets a BART with the same layers and vocabulary,
and no adapters. Ours is the fully fine-tuned summarizer, which has none either.
"""

import copy

import torch
from transformers import BartConfig, BartForConditionalGeneration

from harness_baselines.modeling.hardware import Hardware
from harness_baselines.recipes import Architecture
from harness_baselines.training.prediction import summarize
from tests import reference
from tests.benchmarks import common

STEPS, BEAM = 20, 10


@torch.no_grad()
def main():
    hardware = Hardware.detect()
    parser = common.arguments(__doc__)
    parser.add_argument("--examples", type=int, default=3072 if hardware.on_gpu else 96)
    options = parser.parse_args()
    vocabulary, pool = common.load(options, ["javascript"], "test")
    sources = [pool.sources[row] for row in pool.sample(options.examples)["javascript"]]
    print(f"beam {BEAM}, {STEPS} steps, {len(sources)} examples, {hardware.name}")

    def rate(name, decode):
        decode(sources[: len(sources) // 8])
        began = common.now()
        decode(sources)
        per_second = len(sources) / (common.now() - began)
        print(f"{name:24}{per_second:10.1f} examples/s", flush=True)
        return per_second

    model = reference.summarizer(reference.CODEBERT, []).requires_grad_(False).eval()
    model.encoder.compute_in(hardware.dtype)
    model.to(hardware.device)
    endless = copy.copy(vocabulary)
    endless.end = vocabulary.mask  # Any piece that a random model is unlikely to choose.
    shape = Architecture(256, STEPS, 6, 2048, 0.1)
    ours = rate("harness", lambda rows: list(summarize(model, shape, endless, rows, BEAM, hardware)))

    config = BartConfig(
        d_model=768,
        encoder_layers=12,
        decoder_layers=6,
        encoder_attention_heads=12,
        decoder_attention_heads=12,
        encoder_ffn_dim=3072,
        decoder_ffn_dim=2048,
    )
    bart = BartForConditionalGeneration(config).to(hardware.device, hardware.dtype).eval()

    def generate(rows, size):
        rows = sorted((vocabulary.wrap(ids, 256) for ids in rows), key=len)
        for first in range(0, len(rows), size):
            ids = reference.pad(rows[first : first + size]).to(hardware.device)
            lengths = {"min_new_tokens": STEPS, "max_new_tokens": STEPS}
            answers = bart.generate(ids, attention_mask=ids != reference.PAD, num_beams=BEAM, **lengths)
            for answer in answers.tolist():
                vocabulary.decode(answer)

    sizes = (128, 512) if hardware.on_gpu else (4, 16)
    stock = max(rate(f"generate(), batch {size}", lambda rows, size=size: generate(rows, size)) for size in sizes)
    print(f"harness: {ours / stock:.2f}x generate() at its best batch size")


if __name__ == "__main__":
    main()
