"""Times CodeBLEU on a whole test split beside the package's `calc_codebleu`, with everything started cold.

The predictions are the references, each given for the next problem.
"""

import argparse
import os
import time
from pathlib import Path

from codebleu import calc_codebleu

from harness import api
from harness.metrics.submission import Submission
from harness_tasks.splits import load_split


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", required=True)
    parser.add_argument("--data-dir", type=Path, default=os.environ.get("HARNESS_DATA_DIR"))
    options = parser.parse_args()
    task, metric = api.TASKS[options.task], api.METRICS["codebleu"]
    split = load_split(task, "test", api.data_source(options.data_dir), api.cache_folder())
    references = [example.reference for example in split.examples]
    submission = Submission(task, split, [[text] for text in references[1:] + references[:1]], None)
    guesses, golds = ([" ".join(tokens) for tokens in side] for side in zip(*submission.token_pairs, strict=True))

    began = time.perf_counter()
    expected = 100 * calc_codebleu(golds, guesses, task.target)["codebleu"]
    middle = time.perf_counter()
    score = metric.aggregate(metric.measure(submission))
    ours, stock = time.perf_counter() - middle, middle - began
    print(f"{task.name}, {len(golds)} pairs")
    print(
        f"calc_codebleu {stock:6.2f} s  {expected:.2f}\nharness       {ours:6.2f} s  {score:.2f}  {stock / ours:.1f}x"
    )


if __name__ == "__main__":
    main()
