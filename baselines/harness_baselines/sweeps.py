"""The papers' tables and studies, each as the systems, tasks and settings that fill it."""

from harness.sweeps.grid import Grid
from harness_baselines.catalog import SYSTEMS
from harness_baselines.entries import SUMMARIES, SUPERVISED

_SUMMARIES = [f"{language}-summ" for language in ("ruby", "javascript", "go", "python", "java", "php")]
_TRANSLATIONS = ["java-to-python", "python-to-java"]


SWEEPS = {
    "summarization": Grid(
        "AdvFusion's Table 4, and lora",
        [name for name, entry in SYSTEMS.items() if entry.trains and entry.scope in (SUMMARIES, SUPERVISED)],
        _SUMMARIES,
    ),
    "adapters": Grid("AdvFusion's Tables 2 and 3", ["codebert", "task-adapter", "fusion", "advfusion"], _SUMMARIES),
    "muting": Grid(
        "AdvFusion's equations against its code, on valid",
        ["fusion", "advfusion"],
        _SUMMARIES,
        {"mute": ["drop", "zero"], "muted": ["own", "target"]},
        "valid",
    ),
    "translation": Grid(
        "Summarize and Generate's main table, decoded greedily",
        ["rules", "transcoder", "dobf", "sumgen", "plbart-bt", "sumgen-bt"],
        _TRANSLATIONS,
        {"beam": [1]},
    ),
    "m": Grid("sumgen-bt by m, on valid", ["sumgen-bt"], _TRANSLATIONS, {"m": range(100, 1001, 100)}, "valid"),
    "corpus": Grid(
        "sumgen-bt by corpus; first import github and codenet",
        ["sumgen-bt"],
        _TRANSLATIONS,
        {"corpus": ["codesearchnet", "github", "codenet"]},
    ),
    "beams": Grid("CA@1 and CA@n by beam size", ["transcoder", "sumgen-bt"], _TRANSLATIONS, {"beam": [1, 5, 10]}),
    "trainable": Grid(
        "Every system that trains, on every task that it can do",
        [name for name, entry in SYSTEMS.items() if entry.trains],
        _SUMMARIES + _TRANSLATIONS,
    ),
}
