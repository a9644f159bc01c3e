"""One new adapter in the frozen backbone, trained on the task itself."""

from harness.core import Stage
from harness_baselines.lab import Lab
from harness_baselines.settings import AdapterSettings


def task_adapter(lab: Lab[AdapterSettings], target: str) -> Stage:
    steps = lab.settings.steps
    return lab.fine_tune(f"task adapter {target}", trains="adapter", languages=[target], steps=steps, keep="best")
