"""Any model that transformers can generate with."""

from collections.abc import Iterator, Sequence

from harness.core import HarnessError, Plan, Prediction, Workspace
from harness_baselines.backbones import located
from harness_baselines.configured import Job
from harness_baselines.external.prompts import Prompts
from harness_baselines.settings.external import HubSettings


def hub(job: Job[HubSettings]) -> Plan:
    settings = job.settings
    if settings.samples and settings.beam > 1:
        raise HarnessError("Set either beam or samples.")
    model = located(settings.model.replace("{language}", job.task.language))
    prompts = Prompts(job)

    def predict(work: Workspace, sources: Sequence[str]) -> Iterator[tuple[int, Prediction]]:
        from harness_baselines.external.hub_model import HubModel

        return HubModel(model, settings, prompts).predict(sources)

    identity = prompts.identity | {"hub": model.identity}
    return Plan(None, predict, identity, sampled=settings.samples > 0, prompt=prompts.template)
