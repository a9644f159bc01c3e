"""The systems by name."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from harness.core import HarnessError, System, Task
from harness.support.plugins import find_plugin, installed
from harness.support.text import one_of
from harness_baselines import modelless
from harness_baselines.entries import ANY, BOTH_WAYS, PRESETS, SUMMARIES, SUPERVISED, TRANSLATIONS, Entry, one_way
from harness_baselines.external import command, endpoint, hub, plugin
from harness_baselines.external.exported import Exported, ExportedSettings
from harness_baselines.external.settings import EndpointSettings, HubSettings
from harness_baselines.settings import Settings
from harness_baselines.summarizers import adapters, advfusion
from harness_baselines.summarizers import full_fine_tuning as full
from harness_baselines.summarizers.settings import EncoderSettings, MultilingualSettings
from harness_baselines.system import ConfiguredSystem
from harness_baselines.transcoder import system as transcoder
from harness_baselines.transcoder.settings import TransCoderSettings
from harness_baselines.translators import parallel, sumgen


class NoBackbone(HarnessError):
    """The user must supply the checkpoint."""


def _full(settings: type[Settings], description: str, **given: Any) -> Entry:
    return Entry(SUMMARIES, full.monolingual, settings, description, given)


def _published(model: str, description: str) -> Entry:
    given = {"model": model, "template": "{source}", "beam": 10, "max_prompt_tokens": 512}
    return Entry(SUMMARIES, hub.hub, HubSettings, description, given)


_GRAPHCODEBERT = {"backbone": "microsoft/graphcodebert-base"}

SYSTEMS = {
    "advfusion": Entry(
        SUMMARIES,
        advfusion.advfusion,
        advfusion.AdvFusionSettings,
        "Language adapters, fused first with each example's own one muted",
    ),
    "fusion": Entry(
        SUMMARIES, advfusion.fusion, advfusion.FusionSettings, "The same adapters and phases, with nothing muted"
    ),
    "task-adapter": Entry(
        SUPERVISED,
        adapters.task_adapter,
        adapters.TaskAdapterSettings,
        "One adapter, trained on the task itself",
        translating=Entry(SUPERVISED, parallel.task_adapter, parallel.ParallelAdapterSettings),
    ),
    "lora": Entry(
        SUPERVISED,
        adapters.lora,
        adapters.LoraSettings,
        "Low-rank updates, trained on the task itself",
        translating=Entry(SUPERVISED, parallel.lora, parallel.ParallelLoraSettings),
    ),
    "codebert": _full(EncoderSettings, "The whole model, fine-tuned on the target language"),
    "polyglot": Entry(
        SUMMARIES, full.polyglot, MultilingualSettings, "The whole model, fine-tuned on all six languages"
    ),
    "graphcodebert": _full(EncoderSettings, "codebert from GraphCodeBERT, with no data flow", **_GRAPHCODEBERT),
    "polyglot-graphcodebert": Entry(
        SUMMARIES, full.polyglot, MultilingualSettings, "polyglot from GraphCodeBERT", _GRAPHCODEBERT
    ),
    "roberta": _full(EncoderSettings, "codebert from RoBERTa", backbone="FacebookAI/roberta-base"),
    "transformer": _full(full.TransformerSettings, "codebert from random weights"),
    "seq2seq": _full(full.RecurrentSettings, "An LSTM with attention, from random weights"),
    "codet5": _full(
        full.CodeT5Settings, "CodeT5, fine-tuned on the target language", backbone="Salesforce/codet5-base"
    ),
    "plbart": _full(full.PLBartSettings, "PLBART, fine-tuned on the target language", backbone="uclanlp/plbart-base"),
    "prophetnet-code": _full(
        full.ProphetNetSettings, "ProphetNet-Code, fine-tuned from a folder of yours", backbone=""
    ),
    "sumgen-bt": Entry(
        BOTH_WAYS,
        sumgen.sumgen_bt,
        sumgen.SumGenBTSettings,
        "Java and Python back-translation, at first through English summaries",
    ),
    "sumgen": Entry(
        BOTH_WAYS, sumgen.sumgen, sumgen.SumGenSettings, "Summarizes a function, and generates the other language"
    ),
    "plbart-bt": Entry(
        BOTH_WAYS, sumgen.plbart_bt, sumgen.BackTranslationSettings, "Back-translation with no summaries"
    ),
    "transcoder": Entry(
        TRANSLATIONS, transcoder.transcoder, TransCoderSettings, "The released TransCoder, for Java, Python and C++"
    ),
    "dobf": Entry(
        BOTH_WAYS, transcoder.dobf, TransCoderSettings, "The released TransCoder that was pretrained by deobfuscation"
    ),
    "rules": Entry(one_way("java", "python"), modelless.rules, Settings, "Java to Python by rules on the syntax tree"),
    "constant": Entry(SUMMARIES, modelless.constant, Settings, "A floor: one summary for every function"),
    "name": Entry(SUMMARIES, modelless.name, Settings, "A floor: a sentence made from the function's name"),
    "retrieval": Entry(
        SUMMARIES,
        modelless.retrieval,
        modelless.RetrievalSettings,
        "A floor: the most similar training function's summary",
    ),
    "copy": Entry(TRANSLATIONS, modelless.copy, Settings, "A floor: the source as its own translation"),
    "codet5-multi-sum": _published("Salesforce/codet5-base-multi-sum", "The published CodeT5 for all six languages"),
    "codet5-codexglue-sum": _published(
        "Salesforce/codet5-base-codexglue-sum-{language}", "The published CodeT5 for the task's language"
    ),
    "plbart-sum": _published("uclanlp/plbart-{language}-en_XX", "The published PLBART for the task's language"),
}
PREFIXES = {
    "hf": Entry(ANY, hub.hub, HubSettings, "A sequence-to-sequence, causal or chat model", {"model": "NAME_OR_FOLDER"}),
    "openai": Entry(
        ANY, endpoint.endpoint, EndpointSettings, "A model behind an OpenAI-style endpoint", {"model": "MODEL"}
    ),
    "command": Entry(
        ANY,
        command.command,
        command.CommandSettings,
        "A program that reads code and writes its answer",
        {"model": "PROGRAM"},
    ),
}
"""What follows the colon in such a system's name takes the place of its `model`."""


def descriptions() -> dict[str, str]:
    listed = {name: entry.description for name, entry in SYSTEMS.items()}
    return listed | {f"{prefix}:{entry.given['model']}": entry.description for prefix, entry in PREFIXES.items()}


def find_system(name: str) -> tuple[str, Entry]:
    """Returns the name that its runs get, and its entry."""
    if name in SYSTEMS:
        return name, SYSTEMS[name]
    prefix, colon, model = name.partition(":")
    if prefix in PREFIXES:
        return name, replace(PREFIXES[prefix], given={"model": model}) if colon else PREFIXES[prefix]
    if own := find_plugin(name, "system"):
        return own.name, Entry(ANY, partial(plugin.plan, own), plugin.settings_of(own))
    if Path(name).expanduser().is_dir():
        export = Exported.load(Path(name).expanduser())
        scope = one_way(*export.direction) if export.direction else BOTH_WAYS if export.translates else SUMMARIES
        return export.name, Entry(scope, export.plan, ExportedSettings, given=export.decoding)
    hub_name = f" For a hub model, write hf:{name}." if "/" in name else ""
    try:
        return name, SYSTEMS[one_of(name, [*descriptions(), *installed("system")], "system")]
    except HarnessError as error:
        raise HarnessError(f"{error}{hub_name}") from None


def create_system(name: str, task: Task, preset: str | None, changes: Mapping[str, Any], seed: int) -> System:
    """Checks every choice, and downloads nothing. With no preset, a system that trains gets the machine's."""
    if name in PREFIXES:
        raise HarnessError(f"Write the system as {name}:{PREFIXES[name].given['model']}.")
    name, entry = find_system(name)
    if not entry.scope.fits(task):
        raise HarnessError(f"{name} {entry.scope.refusal}, so it cannot do {task.name}.")
    entry = entry.on(task)
    preset, reason = (preset, "") if preset is not None else _default_preset(entry)
    unchanged = entry.preset(one_of(preset, PRESETS, "preset"))
    if not 0 <= seed < 2**32:
        raise HarnessError(f"The seed must be from 0 to {2**32 - 1}.")
    chosen = entry.preset(preset, changes)
    needs = chosen.needs() | ({} if "ca" in task.metrics else {"sampled": (False, "a task that has tests")})
    for key, (holds, remedy) in needs.items():
        if key in changes and not holds and getattr(chosen, key) is not False:
            raise HarnessError(f"The setting {key} would have no effect. It needs {remedy}.")
    if getattr(chosen, "backbone", None) == "":
        raise NoBackbone(f"{name} has no checkpoint on the hub. Pass --set backbone=FOLDER, in transformers' format.")
    return ConfiguredSystem(name, entry.planning, preset, unchanged, chosen, seed, reason)


def _default_preset(entry: Entry) -> tuple[str, str]:
    """Returns the preset for this machine, and the reason for it."""
    if not entry.trains:
        return "paper", ""
    from harness_baselines.modeling.hardware import has_gpu

    if has_gpu():
        return "paper", "as there is a GPU"
    return "small", "as there is no GPU; --preset paper has the paper's sizes"
