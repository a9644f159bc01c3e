"""Back-translation with and without summaries, on generated programs, scored by executing them."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import harness
from harness import Run
from harness.metrics.bleu import Bleu, bleu_statistics
from harness_baselines.catalog import SYSTEMS
from harness_experiments import programs

SETTINGS = {
    "decontaminate": False,  # The generator keeps the splits apart. Programs this alike would all count as near copies.
    "batch_size": 32,
    "output_length": 96,
    "valid_examples": 50,
    "denoising_steps": 1000,
    "sumgen_steps": 500,
    "sumgen_validate_every": 500,
    "steps": 300,
    "validate_every": 50,
    "summary_length": 48,
    "m": 20,
}
ROWS: list[tuple[str, dict[str, Any]]] = [
    ("plbart-bt", {}),
    ("sumgen", {}),
    ("sumgen-bt", {}),
    ("sumgen-bt", {"m": 0}),
    ("sumgen-bt", {"m": 150}),
    ("plbart-bt", {"denoising_tells_language": True}),
]


def run(system: str, task: str, folder: Path, seed: int, **changes: Any) -> Run:
    """`folder` holds what `programs.write` made."""
    own = SYSTEMS[system].preset("tiny")
    settings = {key: value for key, value in (SETTINGS | changes).items() if hasattr(own, key)}
    folders: dict[str, Any] = {"data_dir": folder, "runs_dir": folder / "runs", "cache_dir": folder / "cache"}
    return harness.run(system, task, preset="tiny", settings=settings, seed=seed, metrics=["ca"], **folders)


def copied(result: Run) -> float:
    """BLEU against the input."""
    return Bleu().aggregate(
        [bleu_statistics(row["prediction"].split(), row["source"].split()) for row in result.rows()]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[2, 3, 4])
    print(f"seed  {'system':42}{'CA J-P':>8}{'CA P-J':>8}{'copied':>8}  retrieval error by stage")
    for seed in parser.parse_args().seeds:
        with tempfile.TemporaryDirectory() as scratch:
            folder = programs.write(Path(scratch), seed)
            for system, changes in ROWS:
                runs = [run(system, task, folder, seed, **changes) for task in ("java-to-python", "python-to-java")]
                probes = harness.probe([runs[0].path], data_dir=folder, cache_dir=folder / "cache")
                name = " ".join([system, *(f"{key}={value}" for key, value in changes.items())])
                figures = [each.scores["ca"] for each in runs] + [sum(map(copied, runs)) / 2]
                errors = " ".join(f"{probe.error:5.1f}" for probe in probes)
                print(f"{seed:<6}{name:42}{''.join(f'{x:8.1f}' for x in figures)}  {errors}", flush=True)


if __name__ == "__main__":
    main()
