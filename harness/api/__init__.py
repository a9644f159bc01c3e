"""The public Python API, and the only place where tasks, systems and the leaderboard meet.

Each name loads its module on first use, so that a command imports only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.api.applying import apply, export
    from harness.api.auditing import audit
    from harness.api.cache import cache_entries, clean_cache
    from harness.api.folders import cache_folder, data_source
    from harness.api.measuring import EVALUATE_MODULE, evaluate_metric
    from harness.api.names import listing
    from harness.api.outputs import score
    from harness.api.reports import (
        attention,
        compare,
        details,
        error_summary,
        errors,
        find_run,
        leaderboard,
        load_runs,
        render_attention,
    )
    from harness.api.running import current_team, run
    from harness.api.sweeps import sweep
    from harness.api.translation import contamination, corpora, import_corpus, probe
    from harness.api.trials import check_execution, demo, describe_hardware
    from harness.core import HarnessError
    from harness.metrics import METRICS
    from harness.records import Run
    from harness_baselines.catalog import SYSTEMS, find_system
    from harness_leaderboard.audit import render_audit
    from harness_leaderboard.tables import render_counts, render_probes
    from harness_tasks.catalog import TASKS

_NAMES = {
    "harness.api.applying": "apply export",
    "harness.api.auditing": "audit",
    "harness.api.cache": "cache_entries clean_cache",
    "harness.api.folders": "cache_folder data_source",
    "harness.api.measuring": "EVALUATE_MODULE evaluate_metric",
    "harness.api.names": "listing",
    "harness.api.outputs": "score",
    "harness.api.reports": (
        "attention compare details error_summary errors find_run leaderboard load_runs render_attention"
    ),
    "harness.api.running": "current_team run",
    "harness.api.sweeps": "sweep",
    "harness.api.translation": "contamination corpora import_corpus probe",
    "harness.api.trials": "check_execution demo describe_hardware",
    "harness.core": "HarnessError",
    "harness.metrics": "METRICS",
    "harness.records": "Run",
    "harness_baselines.catalog": "SYSTEMS find_system",
    "harness_leaderboard.audit": "render_audit",
    "harness_leaderboard.tables": "render_counts render_probes",
    "harness_tasks.catalog": "TASKS",
}


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names.split():
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'harness.api' has no attribute {name!r}")
