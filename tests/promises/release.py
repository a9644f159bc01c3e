"""What a user of the release made. It is run with the release's own code, and then again with today's."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import harness
from harness_baselines.training.loop import Schedule  # Both the release and today's code have it here.

STEPS = {"steps": 3, "valid_examples": 2, "precision": "fp32"}
SUMMARIZER = STEPS | {"target_length": 8, "beam": 2}
FUSION = SUMMARIZER | {"languages": "ruby,go", "mlm_steps": 2, "multilingual_steps": 2}
TRANSLATOR = STEPS | {"denoising_steps": 2, "sumgen_steps": 2, "m": 1, "batch_size": 4, "corpus": "functions"}
TRANSLATOR |= {"output_length": 8, "generated_length": 8, "summary_length": 8, "decontaminate": False}
RUNS = {
    "advfusion": ("ruby-summ", FUSION),
    "fusion": ("ruby-summ", FUSION),
    "polyglot": ("ruby-summ", SUMMARIZER | {"languages": "ruby,go"}),
    **dict.fromkeys(["task-adapter", "lora", "codebert", "transformer", "seq2seq"], ("ruby-summ", SUMMARIZER)),
    **dict.fromkeys(["codet5", "plbart", "prophetnet-code"], ("ruby-summ", SUMMARIZER)),
    "sumgen-bt": ("java-to-python", TRANSLATOR),
    "roberta": ("own.jsonl", SUMMARIZER),
    "graphcodebert": ("ruby-summ", SUMMARIZER | {"backbone": "encoder"}),
}


def run(system, data, task=None, **changes):
    own_task, settings = RUNS[system]
    metrics = ["bleu", "codebleu"] if "-to-" in own_task else None
    options = {"preset": "tiny", "limit": 3, "metrics": metrics, "data_dir": data}
    return harness.run(system, task or own_task, settings=settings | changes, **options)


def unfinished(data):
    return run("lora", data, steps=6, checkpoint_seconds=0)


def facts(result):
    resamples = {name: scores.tolist() for name, scores in result.resamples().items()}
    return {
        "record": result.model_dump(mode="json"),
        "rows": result.rows(),
        "curves": result.curves(),
        "resamples": resamples,
    }


def make(data):
    Path("functions").mkdir()
    Path("functions/a.java").write_text("class A { static int twice(int n) { return 2 * n; } }")
    Path("functions/a.py").write_text("def thrice(n):\n    return 3 * n\n")
    harness.import_corpus(["functions"])
    rows = ({"code": f"function f{n}(x) return x + {n} end", "summary": f"Adds {n} to it."} for n in range(24))
    rows = (row | {"language": "lua", "split": "train" if n % 4 else "test"} for n, row in enumerate(rows))
    Path("own.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    made = {}
    for system in RUNS:
        made[system] = result = run(system, data)
        harness.export(result, f"exported-{system}")
        if system == "codebert":
            Path("encoder").symlink_to(Path("cache/stages", result.stages[0].key))
    harness.attention("advfusion")
    made["scored"] = harness.score(["Returns the name ."] * 40, "ruby-summ", name="scored", data_dir=data)

    def rate(self, step, original=Schedule.rate):
        if step == 4:
            raise KeyboardInterrupt
        return original(self, step)

    with patch.object(Schedule, "rate", rate), suppress(KeyboardInterrupt):
        unfinished(data)
    runs = {name: facts(result) | {"path": str(result.path)} for name, result in made.items()}
    Path("made.json").write_text(json.dumps({"code": harness.__file__, "runs": runs}))


if __name__ == "__main__":
    make(sys.argv[1])
