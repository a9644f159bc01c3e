"""Times each stage of `harness run --system advfusion` at the paper's sizes, with random weights and fewer steps."""

import tempfile
import time
from pathlib import Path

from transformers import AutoTokenizer, RobertaConfig, RobertaModel

import harness
from tests import reference
from tests.benchmarks import common


def main():
    parser = common.arguments(__doc__)
    parser.add_argument("--steps", type=int, default=1000, help="Of each fusion phase; adapters get a fifth")
    parser.add_argument("--precision", default="auto")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        backbone = Path(scratch) / "backbone"
        model = RobertaModel(RobertaConfig(**reference.CODEBERT))
        model.embeddings.word_embeddings.weight.data.normal_(std=0.1)  # As large as a pretrained model's.
        model.save_pretrained(backbone)
        AutoTokenizer.from_pretrained(options.tokenizer).save_pretrained(backbone)
        steps = {"mlm_steps": options.steps // 5, "multilingual_steps": options.steps, "steps": options.steps}
        settings = {"backbone": str(backbone), "precision": options.precision, "warmup_steps": 100, **steps}
        began = time.perf_counter()
        folders = {"data_dir": options.data_dir, "runs_dir": scratch, "cache_dir": scratch}
        run = harness.run("advfusion", "ruby-summ", settings=settings, **folders)
        for stage in run.stages:
            print(f"{stage.name[:32]:34}{stage.steps or '':>6}{stage.seconds:8.1f} s")
        print(f"{time.perf_counter() - began:.0f} s in all; {run.scores}")


if __name__ == "__main__":
    main()
