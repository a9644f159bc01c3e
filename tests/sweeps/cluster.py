"""`python -m tests.sweeps.cluster COMMAND...` runs a command on a one-node Slurm of its own. It needs root.

The daemons live in new namespaces, where loopback is the only network, and end with the command.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "unshare", "ip")
ISOLATED = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
SETTINGS = """ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={0}/munge.socket
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
SlurmctldLogFile={0}/slurmctld.log
SlurmdLogFile={0}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=64000
PartitionName=gpu Nodes=localhost
PartitionName=cpu Nodes=localhost Default=YES
"""


def serve(folder, command):
    # The resolver finds no address on a machine whose only one is 127.0.0.1.
    subprocess.run("hostname localhost; ip link set lo up; ip address add 127.0.0.2/8 dev lo", shell=True, check=True)
    (folder / "slurm.conf").write_text(SETTINGS.format(folder))
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "log", "pid", "seed")]
    for line in (["munged", "--force", f"--socket={folder}/munge.socket", *files], ["slurmctld"], ["slurmd"]):
        subprocess.run(line, check=True)
    for _ in range(100):
        if subprocess.run(["sinfo", "-h", "-o", "%t"], capture_output=True).stdout.strip() == b"idle":
            return subprocess.run(command).returncode
        time.sleep(0.2)
    return (folder / "slurmd.log").read_text()


if __name__ == "__main__":
    if os.getpid() != 1:
        os.execvp("unshare", [*ISOLATED, sys.executable, __file__, *sys.argv[1:]])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        sys.exit(serve(Path(scratch), sys.argv[1:]))
