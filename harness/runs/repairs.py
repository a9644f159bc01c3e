"""The stages in which a system is shown what is wrong with its translations, and tries again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.core import Conversation, ExecutionOptions, Plan, Prediction, Split, Stage, StageContext, Task, Turn
from harness.runs.decoding import decoded, predicting_stage

TOKENS = ("prompt_tokens", "completion_tokens")


def repair_stage(plan: Plan, task: Task, split: Split, earlier: Stage, number: int, options: ExecutionOptions) -> Stage:
    """Returns the stage with each prediction after one more round. A row's `attempts` are the earlier ones."""

    def predict(context: StageContext, rows: Sequence[int]) -> Iterator[tuple[int, Prediction]]:
        from harness.judging.feedback import feedback_on
        from harness.predictions.replies.answers import answer_in

        assert plan.repair
        before = decoded(context.need(earlier))
        examples, replies = [split.examples[row] for row in rows], ["".join(before[row].candidates[:1]) for row in rows]
        open_rows = [n for n, row in enumerate(rows) if len(before[row].details.get("attempts", ())) == number - 1]
        codes = [(examples[n], answer_in(replies[n], task, split.declarations.get(examples[n].id))) for n in open_rows]
        faults = {n: text for n, text in zip(open_rows, feedback_on(task, split, codes, options), strict=True) if text}
        yield from ((n, before[row]) for n, row in enumerate(rows) if n not in faults)
        attempts = {n: _attempts(before[rows[n]], fault) for n, fault in faults.items()}
        asked = [
            Conversation(examples[n].source, [Turn(each["prediction"], each["feedback"]) for each in own])
            for n, own in attempts.items()
        ]
        places = list(attempts)
        for index, (candidates, details) in plan.repair(context, asked) if asked else ():
            yield places[index], Prediction(candidates, {**details, "attempts": attempts[places[index]]})

    stage = predicting_stage(f"repair, round {number}", len(split.examples), predict)
    return replace(stage, settings={"repair": number, "feedback": 1}, parents=(earlier,), on_device=plan.on_device)


def _attempts(prediction: Prediction, feedback: str) -> list[dict[str, str]]:
    counts = {name: prediction.details[name] for name in TOKENS if name in prediction.details}
    return [
        *prediction.details.get("attempts", ()),
        {"prediction": "".join(prediction.candidates[:1]), "feedback": feedback, **counts},
    ]
