"""Run a command beside a two-node Slurm in a temporary folder: python -m scripts.slurm COMMAND...

It needs Debian's slurmctld, slurmd, slurm-client, munge and environment-modules.
It touches no installed cluster.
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
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=3600
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
GresTypes=gpu
NodeName=DEFAULT CPUs=8 RealMemory=32000
NodeName=plain NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} Features=epyc
NodeName=cards NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} Gres=gpu:a100-80gb:1
PartitionName=main Nodes=plain Default=YES MaxTime=2-0
PartitionName=brief Nodes=plain MaxTime=1
PartitionName=gpu Nodes=cards
PartitionName=urgent Nodes=plain PriorityTier=2
"""
GRES = """
NodeName=cards Name=gpu Type=a100-80gb File=/dev/null
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def main(command: list[str]) -> int:
    os.environ["PATH"] += os.pathsep + "/usr/sbin"
    if not all(map(shutil.which, PROGRAMS)):
        sys.exit("Slurm is missing: apt-get install slurmctld slurmd slurm-client munge environment-modules")
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        host = socket.gethostname().split(".")[0]
        ports = free_port(), free_port(), free_port()
        (folder / "gres.conf").write_text(GRES)  # a card that is only declared
        (folder / "slurm.conf").write_text(
            CONFIG.format(folder=folder, host=host, user=getpass.getuser(), ports=ports)
        )
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munge = ["munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files]
        output = stack.enter_context((folder / "output.log").open("w"))
        for daemon in (
            munge,
            ["slurmctld", "-D"],
            *(["slurmd", "-D", "-N", node] for node in ("plain", "cards")),
        ):
            process = stack.enter_context(subprocess.Popen(daemon, stdout=output, stderr=output))
            stack.callback(process.terminate)
            time.sleep(1)
        if subprocess.run(["srun", "--immediate=60", "true"]).returncode:
            sys.exit("Slurm did not start:\n" + (folder / "output.log").read_text())
        stack.callback(subprocess.run, ["scancel", "--me"])
        return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
