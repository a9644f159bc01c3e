"""Work that waits for other work, to be done on this machine or on a cluster."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    key: str
    name: str
    work: Callable[..., object]
    """It is pickled, and called in another process."""
    after: frozenset[str]
    """The keys of earlier jobs that must succeed first."""
    on_device: bool
    private: tuple[object, ...] = ()
    """Arguments of `work` that must reach no file."""


Failures = dict[str, str]
"""Why each job that did not succeed failed, by its key. One that waited for a failed job has that job's cause."""


def inherited(job: Job, failures: Failures) -> str | None:
    return next((failures[key] for key in sorted(job.after) if key in failures), None)
