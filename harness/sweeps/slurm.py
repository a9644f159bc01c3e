"""Jobs on Slurm, through submitit. All are submitted at once, and Slurm starts each when those before it succeed."""

import getpass
import os
import pickle
import re
import shutil
import subprocess
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import submitit

from harness.core import HarnessError, fingerprint
from harness.support.terminal import log
from harness.support.text import one_line
from harness.sweeps.jobs import Failures, Job, inherited

CPU_JOB = {"time": "1440", "cpus-per-task": "4", "mem": "32G"}
GPU_JOB = CPU_JOB | {"gpus-per-node": "1"}
_COUNTS = ("time", "nodes", "ntasks-per-node")
"""submitit reads these itself."""
_PRIVATE = "HARNESS_JOB_ARGUMENTS"
"""They travel in the environment, as OPENAI_API_KEY does, and not in the files that submitit writes."""
_REQUEUES = 20
_LONGEST_PAUSE = 30


class _Resumable(submitit.helpers.Checkpointable):
    """At its time limit, or when preempted, the job is queued again and goes on from its stage's checkpoint."""

    def __call__(self, work: Callable[..., object]) -> None:
        if submitit.JobEnvironment().num_tasks > 1:
            submitit.helpers.TorchDistributedEnvironment().export(set_cuda_visible_devices=False, overwrite=True)
        if _PRIVATE not in os.environ:
            raise HarnessError(f"The job did not get the variable {_PRIVATE}. Its option export must include ALL.")
        work(*pickle.loads(b64decode(os.environ[_PRIVATE])))


def run_on_slurm(jobs: Sequence[Job], folder: Path, gpu_job: Mapping[str, Any], cpu_job: Mapping[str, Any]) -> Failures:
    """The mappings hold sbatch's long options. A job that an earlier call left in the queue is not submitted again."""
    if not all(map(shutil.which, ("sbatch", "squeue", "srun"))):
        raise HarnessError("Slurm's commands are not found. Run this on a cluster's login node, or without --slurm.")
    options = {True: _options(GPU_JOB, gpu_job), False: _options(CPU_JOB, cpu_job)}
    queue, ids = _queue(), dict[str, str]()
    for job in jobs:
        name = f"harness-{fingerprint([str(folder.resolve()), job.key])[:16]}"
        after = [ids[key] for key in sorted(job.after)]
        ids[job.key] = queue.get(name) or _submit(job, name, after, folder, options[job.on_device])
        log(f"Job {ids[job.key]}: {job.name}", "dim")
    log(f"The logs are in {folder}. Stopping this command leaves the jobs running, and the same command finds them.")
    return _await(jobs, ids, folder)


def _options(defaults: Mapping[str, str], changes: Mapping[str, Any]) -> dict[str, Any]:
    """An empty value removes a default."""
    given = {key.lstrip("-").replace("_", "-"): str(value) for key, value in changes.items()}
    options = {key: value for key, value in {**defaults, **given}.items() if value}
    for key, value in options.items():
        if not re.fullmatch(r"[a-z][a-z-]+", key) or not value.isprintable():
            raise HarnessError(f"{key}={value} is not one of sbatch's long options.")
        if key in _COUNTS and not value.isdecimal():
            raise HarnessError(
                f"The job option {key} must be a whole number{(' of minutes' if key == 'time' else '')}."
            )
    counts = {key.replace("-", "_"): int(options.pop(key)) for key in _COUNTS if key in options}
    return counts | {"additional_parameters": options | {"kill-on-invalid-dep": "yes"}}


def _submit(job: Job, name: str, after: Sequence[str], folder: Path, options: Mapping[str, Any]) -> str:
    executor = submitit.SlurmExecutor(folder, max_num_timeout=_REQUEUES)
    dependency = ":".join(["afterok", *after]) if after else None
    executor.update_parameters(job_name=name, dependency=dependency, stderr_to_stdout=True, **options)
    try:
        with patch.dict(os.environ, {_PRIVATE: b64encode(pickle.dumps(job.private)).decode()}):
            return executor.submit(_Resumable(), job.work).job_id
    except submitit.core.utils.FailedJobError as error:
        raise HarnessError(f"Slurm refused {job.name}: {one_line(error)} See --gpu-job and --cpu-job.") from None


def _queue() -> dict[str, str]:
    """The ids of the user's unfinished jobs, by name. submitit asks `sacct`, which not every cluster has."""
    line = ["squeue", "--noheader", "--all", "--user", getpass.getuser(), "--format", "%i %j"]
    result = subprocess.run(line, capture_output=True, text=True, check=False)
    if result.returncode:
        raise HarnessError(f"Slurm does not answer ({one_line(result.stderr)}). The same command finds its jobs again.")
    return {name: id for id, _, name in (row.partition(" ") for row in result.stdout.splitlines())}


def _await(jobs: Sequence[Job], ids: Mapping[str, str], folder: Path) -> Failures:
    failures, waiting, began = Failures(), list(jobs), time.monotonic()
    while waiting:
        time.sleep(min(1 + (time.monotonic() - began) / 20, _LONGEST_PAUSE))
        queued = set(_queue().values())
        for job in list(waiting):
            if ids[job.key] in queued or any(each.key in job.after for each in waiting):
                continue
            waiting.remove(job)
            if cause := inherited(job, failures):
                failures[job.key] = cause
            elif cause := _fault(submitit.SlurmJob(folder, ids[job.key])):
                failures[job.key] = cause
                log(f"Failed: {job.name}. {cause}", "red")
            else:
                log(f"[{len(jobs) - len(waiting)}/{len(jobs)}] Finished {job.name}")
    return failures


def _fault(job: Any) -> str | None:
    if not job.paths.result_pickle.exists():
        return f"Job {job.job_id} was cancelled or killed; see {job.paths.stdout}."
    outcome, trace = submitit.core.utils.pickle_load(job.paths.result_pickle)
    if outcome == "success":
        return None
    return f"{trace.strip().splitlines()[-1].removeprefix('harness.core.HarnessError: ')} See {job.paths.stdout}."
