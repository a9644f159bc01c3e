"""Which column of a user's file holds what."""

from collections.abc import Collection, Mapping

from harness.core import HarnessError
from harness.support.rows import REFERENCES, SOURCES
from harness.support.text import one_of

ROW_NUMBERS = ("idx", "index")
USUAL_NAMES = {
    # In an API's batch, `custom_id` is the user's, and `id` is the request's.
    "id": ("custom_id", "id", "task_id", "example_id", "sample_id", "problem_id", "doc_id", *ROW_NUMBERS),
    "prediction": (
        *("prediction", "predictions", "pred", "preds", "predict", "predicted", "hypothesis", "hyp", "candidate"),
        *("completion", "completions", "generation", "generations", "generated", "generated_text", "generated_summary"),
        *("generated_code", "predicted_summary", "output", "outputs", "model_output", "response", "answer", "choices"),
    ),
    "reference": REFERENCES,
    "source": SOURCES,
}


class Columns:
    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        """`chosen` gives some fields the name of their column."""
        self.chosen = {
            one_of(field.lower(), USUAL_NAMES, "field"): name.strip().lower() for field, name in (chosen or {}).items()
        }

    def names(self, field: str) -> Collection[str]:
        if field in self.chosen:
            return [self.chosen[field]]
        return [name for name in USUAL_NAMES[field] if name not in self.chosen.values()]

    def among(self, present: Collection[str], place: str) -> dict[str, str]:
        """The column of each field that has one. A wrong guess at the prediction would be a wrong score."""
        found = {field: [name for name in self.names(field) if name in present] for field in USUAL_NAMES}
        if len(rivals := found["prediction"]) > 1 and rivals[0] != "prediction":
            raise HarnessError(
                f"{place}: both {rivals[0]!r} and {rivals[1]!r} could be the prediction. Pass --column prediction=NAME."
            )
        return {field: names[0] for field, names in found.items() if names}
