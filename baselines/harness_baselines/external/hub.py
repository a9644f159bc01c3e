"""Any model that transformers can generate with."""

from collections.abc import Iterator, Sequence

from harness.core import Conversation, HarnessError, Plan, Prediction, StageContext
from harness_baselines.backbones.hub import pinned_model
from harness_baselines.external.prompts import Prompts
from harness_baselines.external.settings import HubSettings
from harness_baselines.system import Setup


def hub(setup: Setup[HubSettings]) -> Plan:
    settings = setup.settings
    if settings.samples and settings.beam > 1:
        raise HarnessError("Set either beam or samples.")
    model = pinned_model(settings.model.replace("{language}", setup.task.language))
    prompts = Prompts(setup)

    def predict(context: StageContext, sources: Sequence[str]) -> Iterator[tuple[int, Prediction]]:
        from harness_baselines.external.hub_model import HubModel

        return HubModel(model, settings, prompts).predict(sources)

    def repair(context: StageContext, conversations: Sequence[Conversation]) -> Iterator[tuple[int, Prediction]]:
        from harness_baselines.external.hub_model import HubModel

        return HubModel(model, settings, prompts).answer(conversations)

    identity = prompts.identity | {"hub": model.identity}
    return Plan(
        None,
        predict,
        identity,
        sampled=settings.samples > 0,
        prompt=prompts.template,
        repairs=settings.repairs,
        repair=repair,
    )
