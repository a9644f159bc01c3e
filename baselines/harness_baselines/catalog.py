"""The systems by name. A system's module is imported only when it is run."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from harness.core import HarnessError, System, Task, known
from harness.plugins import find_plugin, installed
from harness_baselines.entries import (
    ANY,
    BOTH_WAYS,
    PRESETS,
    SUMMARIES,
    SUPERVISED,
    TRANSLATIONS,
    Entry,
    Scope,
    one_way,
    resolved,
)


class NoBackbone(HarnessError):
    """The user must supply the checkpoint."""


def _summarizer(graph: str, settings: str, description: str, **given: Any) -> Entry:
    parts = "labs.summarization:Lab", f"systems.{graph}", f"settings.summarization:{settings}"
    return Entry(SUMMARIES, *parts, description, given)


def _supervised(name: str, settings: str, description: str) -> Entry:
    """It summarizes, and also learns from pairs of functions."""
    parts = "translators.parallel:ParallelLab", f"translators.parallel:{name}", f"settings.parallel:Parallel{settings}"
    translating = Entry(SUPERVISED, *parts, description)
    return replace(_summarizer(f"{name}:{name}", settings, description), scope=SUPERVISED, translating=translating)


def _full(settings: str, description: str, **given: Any) -> Entry:
    return _summarizer("full:monolingual", settings, description, **given)


def _translator(graph: str, settings: str, description: str) -> Entry:
    return Entry(
        BOTH_WAYS,
        "labs.translation:TranslationLab",
        f"systems.{graph}",
        f"settings.translation:{settings}",
        description,
    )


def _untrained(scope: Scope, graph: Any, settings: Any, description: str, **given: Any) -> Entry:
    return Entry(scope, "configured:Job", graph, settings, description, given)


def _modelless(scope: Scope, name: str, description: str, settings: str = "settings:Settings") -> Entry:
    return _untrained(scope, f"systems.modelless:{name}", settings, description)


def _published(model: str, description: str) -> Entry:
    given = {"model": model, "template": "{source}", "beam": 10, "max_prompt_tokens": 512}
    return _untrained(SUMMARIES, "external.hub:hub", "settings.external:HubSettings", description, **given)


_GRAPHCODEBERT = "microsoft/graphcodebert-base"

SYSTEMS = {
    "advfusion": _summarizer(
        "advfusion:advfusion", "AdvFusionSettings", "Language adapters, fused first with each example's own one muted"
    ),
    "fusion": _summarizer("fusion:fusion", "FusionSettings", "The same adapters and phases, with nothing muted"),
    "task-adapter": _supervised("task_adapter", "AdapterSettings", "One adapter, trained on the task itself"),
    "lora": _supervised("lora", "LoraSettings", "Low-rank updates, trained on the task itself"),
    "codebert": _full("EncoderSettings", "The whole model, fine-tuned on the target language"),
    "polyglot": _summarizer(
        "full:polyglot", "MultilingualSettings", "The whole model, fine-tuned on all six languages"
    ),
    "graphcodebert": _full(
        "EncoderSettings", "codebert from GraphCodeBERT, with no data flow", backbone=_GRAPHCODEBERT
    ),
    "polyglot-graphcodebert": _summarizer(
        "full:polyglot", "MultilingualSettings", "polyglot from GraphCodeBERT", backbone=_GRAPHCODEBERT
    ),
    "roberta": _full("EncoderSettings", "codebert from RoBERTa", backbone="FacebookAI/roberta-base"),
    "transformer": _full("TransformerSettings", "codebert from random weights"),
    "seq2seq": _full("RecurrentSettings", "An LSTM with attention, from random weights"),
    "codet5": _full("CodeT5Settings", "CodeT5, fine-tuned on the target language", backbone="Salesforce/codet5-base"),
    "plbart": _full("PLBartSettings", "PLBART, fine-tuned on the target language", backbone="uclanlp/plbart-base"),
    "prophetnet-code": _full("ProphetNetSettings", "ProphetNet-Code, fine-tuned from a folder of yours", backbone=""),
    "sumgen-bt": _translator(
        "sumgen:sumgen_bt", "SumGenBTSettings", "Java and Python back-translation, at first through English summaries"
    ),
    "sumgen": _translator("sumgen:sumgen", "SumGenSettings", "Summarizes a function, and generates the other language"),
    "plbart-bt": _translator("sumgen:plbart_bt", "BackTranslationSettings", "Back-translation with no summaries"),
    "transcoder": _untrained(
        TRANSLATIONS,
        "transcoder.system:transcoder",
        "settings.transcoder:TransCoderSettings",
        "The released TransCoder, for Java, Python and C++",
    ),
    "dobf": _untrained(
        BOTH_WAYS,
        "transcoder.system:dobf",
        "settings.transcoder:TransCoderSettings",
        "The released TransCoder that was pretrained by deobfuscation",
    ),
    "rules": _modelless(one_way("java", "python"), "rules", "Java to Python by rules on the syntax tree"),
    "constant": _modelless(SUMMARIES, "constant", "A floor: one summary for every function"),
    "name": _modelless(SUMMARIES, "name", "A floor: a sentence made from the function's name"),
    "retrieval": _modelless(
        SUMMARIES,
        "retrieval",
        "A floor: the most similar training function's summary",
        "settings.external:RetrievalSettings",
    ),
    "copy": _modelless(TRANSLATIONS, "copy", "A floor: the source as its own translation"),
    "codet5-multi-sum": _published("Salesforce/codet5-base-multi-sum", "The published CodeT5 for all six languages"),
    "codet5-codexglue-sum": _published(
        "Salesforce/codet5-base-codexglue-sum-{language}", "The published CodeT5 for the task's language"
    ),
    "plbart-sum": _published("uclanlp/plbart-{language}-en_XX", "The published PLBART for the task's language"),
}
PREFIXES = {
    "hf": ("NAME_OR_FOLDER", "external.hub:hub", "HubSettings", "A sequence-to-sequence, causal or chat model"),
    "openai": ("MODEL", "external.endpoint:endpoint", "EndpointSettings", "A model behind an OpenAI-style endpoint"),
    "command": (
        "PROGRAM",
        "external.command:command",
        "CommandSettings",
        "A program that reads code and writes its answer",
    ),
}


def descriptions() -> dict[str, str]:
    listed = {name: entry.description for name, entry in SYSTEMS.items()}
    return listed | {f"{prefix}:{argument}": description for prefix, (argument, *_, description) in PREFIXES.items()}


def find_system(name: str) -> tuple[str, Entry]:
    """The name that its runs get, and its entry."""
    if name in SYSTEMS:
        return name, SYSTEMS[name]
    prefix, colon, model = name.partition(":")
    if prefix in PREFIXES:
        argument, graph, settings, description = PREFIXES[prefix]
        return name, _untrained(
            ANY, graph, f"settings.external:{settings}", description, model=model if colon else argument
        )
    if plugin := find_plugin(name, "system"):
        from harness_baselines.external.plugin import plan, settings_of

        return plugin.name, _untrained(ANY, partial(plan, plugin), settings_of(plugin), "")
    if Path(name).expanduser().is_dir():
        from harness_baselines.exported import Exported

        export = Exported.load(Path(name).expanduser())
        scope = one_way(*export.direction) if export.direction else BOTH_WAYS if export.translates else SUMMARIES
        return export.name, _untrained(scope, export.plan, "exported:ExportedSettings", "", **export.decoding)
    hub_name = f" For a hub model, write hf:{name}." if "/" in name else ""
    try:
        return name, SYSTEMS[known(name, [*descriptions(), *installed("system")], "system")]
    except HarnessError as error:
        raise HarnessError(f"{error}{hub_name}") from None


def create_system(name: str, task: Task, preset: str | None, changes: Mapping[str, Any], seed: int) -> System:
    """Checks every choice, and downloads nothing. With no preset, a system that trains gets the machine's."""
    from harness_baselines.configured import ConfiguredSystem

    if name in PREFIXES:
        raise HarnessError(f"Write the system as {name}:{PREFIXES[name][0]}.")
    name, entry = find_system(name)
    if not entry.scope.fits(task):
        raise HarnessError(f"{name} {entry.scope.refusal}, so it cannot do {task.name}.")
    entry = entry.on(task)
    preset, reason = (preset, "") if preset is not None else _default_preset(entry)
    unchanged = entry.preset(known(preset, PRESETS, "preset"))
    if not 0 <= seed < 2**32:
        raise HarnessError(f"The seed must be from 0 to {2**32 - 1}.")
    chosen = entry.preset(preset, changes)
    needs = chosen.needs() | ({} if "ca" in task.metrics else {"sampled": (False, "a task that has tests")})
    for key, (holds, remedy) in needs.items():
        if key in changes and not holds and getattr(chosen, key) is not False:
            raise HarnessError(f"The setting {key} would have no effect. It needs {remedy}.")
    if getattr(chosen, "backbone", None) == "":
        raise NoBackbone(f"{name} has no checkpoint on the hub. Pass --set backbone=FOLDER, in transformers' format.")
    return ConfiguredSystem(name, resolved(entry.lab), resolved(entry.graph), preset, unchanged, chosen, seed, reason)


def _default_preset(entry: Entry) -> tuple[str, str]:
    """With the reason for it."""
    if not entry.trains:
        return "paper", ""
    from harness_baselines.modeling.hardware import has_gpu

    if has_gpu():
        return "paper", "as there is a GPU"
    return "small", "as there is no GPU; --preset paper has the paper's sizes"
