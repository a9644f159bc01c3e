import random

import pytest

import harness
from harness_tasks.benchmarks.sample import summaries

HOSTILE = (
    "<script>alert(1)</script><img src=x onerror=alert(1)> [bold]a[/x] :smile: \x1b[2J %_&#$^~\\{ |*`\n日本 é \ud800"
)


@pytest.fixture
def hostile():
    return HOSTILE


@pytest.fixture
def score(sample_dir):
    """Scores the sample's references, each word of which is kept with this chance."""

    def score(name, quality=1.0, task="ruby-summ", draw=0, **options):
        rng = random.Random(draw)
        references = [summary for _, summary in summaries.pairs(task.split("-")[0], options.get("split", "test"))]
        texts = [" ".join(word if rng.random() < quality else "x" for word in each.split()) for each in references]
        return harness.score(texts, task, name=name, data_dir=sample_dir, **options)

    return score
