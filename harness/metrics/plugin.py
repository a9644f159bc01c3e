"""A user's metric: a function of one prediction and its reference, from 0 to 1."""

from collections.abc import Sequence

from harness.core import HarnessError, Statistics
from harness.metrics.base import Metric
from harness.metrics.submission import Submission
from harness.support.plugins import Plugin, plugin_errors
from harness.support.text import canonical


class PluginMetric(Metric):
    description = "A plug-in"
    executes = False

    def __init__(self, plugin: Plugin) -> None:
        self.name, self.signature, self._plugin = plugin.name, f"{plugin.name}|plug-in:{plugin.version}", plugin

    def measure(self, submission: Submission) -> Sequence[Statistics]:
        """Calls the plug-in on each example. Against several references, the best value counts."""
        task, split, rows = submission.task, submission.split, []
        wants_source = "source" in self._plugin.parameters

        def shown(text: str, language: str | None) -> str:
            if not (task.target and language):
                return canonical(text)
            from harness.languages.forms import as_plain

            return as_plain(language, canonical(text))

        predictions = submission.code if task.target else submission.predictions
        for example, candidates in zip(split.examples, predictions, strict=True):
            more = {"source": shown(example.source, task.language)} if wants_source else {}
            values = [0.0]
            for reference in split.references_of(example) if candidates else ():
                with plugin_errors(self.name):
                    value = self._plugin.function(
                        shown(candidates[0], task.target), shown(reference, task.target), **more
                    )
                    if not 0 <= float(value) <= 1:
                        raise HarnessError(
                            f"{self.name} gave {value!r} for {example.id!r}. It must give a number from 0 to 1."
                        )
                values.append(float(value))
            rows.append([max(values)])
        return rows
