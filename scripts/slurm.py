"""Run a command beside a one-node Slurm that lives in a temporary folder: python -m scripts.slurm COMMAND...

It needs Debian's slurmctld, slurmd, slurm-client and munge, and touches no installed cluster.
"""

import getpass
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch")
CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=32000
PartitionName=main Nodes=node Default=YES
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def main(command: list[str]) -> int:
    os.environ["PATH"] += os.pathsep + "/usr/sbin"
    if not all(map(shutil.which, PROGRAMS)):
        sys.exit("Slurm is missing: apt-get install slurmctld slurmd slurm-client munge")
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        host = socket.gethostname().split(".")[0]
        ports = free_port(), free_port()
        (folder / "slurm.conf").write_text(
            CONFIG.format(folder=folder, host=host, user=getpass.getuser(), ports=ports)
        )
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        # Snakemake hides SLURM_CONF from srun, which would then look for an installed cluster.
        (folder / "srun").write_text(
            f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n'
        )
        (folder / "srun").chmod(0o755)
        os.environ["PATH"] = name + os.pathsep + os.environ["PATH"]
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munge = ["munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files]
        output = stack.enter_context((folder / "output.log").open("w"))
        for daemon in (munge, ["slurmctld", "-D"], ["slurmd", "-D", "-N", "node"]):
            process = stack.enter_context(subprocess.Popen(daemon, stdout=output, stderr=output))
            stack.callback(process.terminate)
            time.sleep(1)
        if subprocess.run(["srun", "--immediate=60", "true"]).returncode:
            sys.exit("Slurm did not start:\n" + (folder / "output.log").read_text())
        stack.callback(subprocess.run, ["scancel", "--partition=main"])
        return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
