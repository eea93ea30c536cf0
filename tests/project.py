"""A copy of the project with tiny corpora, to be run and edited as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests import synthetic
from tests.warm.warm import SOCKET
from tgvae.pipeline.job import Job
from tgvae.pipeline.step import step_named

ROOT = Path(__file__).parent.parent
WARM = ROOT / "tests/warm"
LM, TGVAE, PLUS = CELLS = ("news_lm_s1", "news_tgvae_T3_K2_s1", "news_tgvae-plus_T3_s1")
# Python runs this at every start. It has a job die, or wait, just before a file is put in place.
SABOTAGE = """
import os, pathlib, signal, sys, time, warm

warm.hand_over()

def replace(draft, path, real=pathlib.Path.replace):
    for trap in pathlib.Path({traps!r}).iterdir():
        ending, action = trap.read_text().split()
        if str(path).endswith(ending):
            trap.unlink()
            if action == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            while pathlib.Path({traps!r}).with_name("hold").exists():
                time.sleep(0.05)
    return real(draft, path)

if "tgvae.cli.job" in sys.orig_argv:
    pathlib.Path.replace = replace
"""


def job(step, settings, inputs, outputs):
    """One step by itself, outside any study."""
    return Job(step_named(step), "cell", settings, inputs, outputs)


class Project:
    def __init__(self, folder):
        self.folder, self.data = folder, folder / "my data"
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": f"{folder}{os.pathsep}{WARM}",
            "TGVAE_DATA": str(self.data),
            "CUDA_VISIBLE_DEVICES": "",
            "PYTHONDONTWRITEBYTECODE": None,
            "OMP_NUM_THREADS": "1",  # threads that wait for each other on a busy machine take far longer
        }
        for name in ("tgvae", "workflow"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("config.yaml", "tests/tiny.yaml", "dvc.yaml", ".dvcignore"):
            shutil.copy(ROOT / name, folder)
        self.data.mkdir()
        synthetic.write_news(self.data / "tmtoolkit-0.12.0-py3-none-any.whl", synthetic.texts(60))
        names = (f"aclImdb/{'test' if index < 20 else 'train'}/pos/{index}_9.txt" for index in range(60))
        synthetic.write_tar(
            self.data / "aclImdb_v1.tar.gz", dict(zip(names, synthetic.texts(60), strict=True))
        )

    def with_plain_processes(self):
        self.environment |= {SOCKET: None, "OMP_NUM_THREADS": None}
        return self

    def bring_licensed(self):
        for dataset, valid in {"apnews": "valid", "imdb": "val", "bnc": "valid"}.items():
            (self.data / dataset).mkdir()
            for seed, split in enumerate(("train", valid, "test")):
                lines = ("\t".join(map(" ".join, document)) for document in synthetic.documents(30, seed))
                (self.data / dataset / f"{split}.txt").write_text("\n".join(lines) + "\n")
        sources = [
            " ".join(document[0]) + f" ## {index:b}".translate({48: "x", 49: "y"})
            for index, document in enumerate(synthetic.documents(90))
        ]
        groups = {
            "train/train.article.txt train/train.title.txt": sources[:60],
            "train/valid.article.filter.txt train/valid.title.filter.txt": sources[60:70],
            "Giga/input.txt Giga/task1_ref0.txt": sources[70:80],
            "DUC2004/input.txt " + " ".join(f"DUC2004/task1_ref{n}.txt" for n in range(4)): sources[80:],
        }
        for names, lines in groups.items():
            for place, name in enumerate(names.split()):
                path = self.data / "sumdata" / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(
                    "".join((" ".join(line.split()[:2]) if place else line) + "\n" for line in lines)
                )

    def start(self, *command, **options):
        """In a session of its own, so that a test can signal all of it and nothing else."""
        environment = {
            name: value for name, value in (os.environ | self.environment).items() if value is not None
        }
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=environment, start_new_session=True, **options)

    def run(self, *command, **options):
        process = self.start(*command, **options)
        printed = process.communicate()[0]
        return subprocess.CompletedProcess(command, process.returncode, printed)

    def python(self, *arguments):
        return self.run(sys.executable, *arguments)

    def workflow(self, *arguments, config=(), overlay=None):
        (self.folder / "overlay.yaml").write_text(overlay or json.dumps({"study": "tiny"}))
        files = ["--configfile", "tiny.yaml", "overlay.yaml", *(["--config", *config] if config else [])]
        return sys.executable, "-m", "snakemake", *arguments, "--cores", "2", *files

    def snakemake(self, *arguments, **settings):
        return self.run(*self.workflow(*arguments, **settings))

    def copy(self, folder):
        twin = Project(folder)
        for name in ("results/tiny", self.data.name):
            shutil.copytree(self.folder / name, folder / name, dirs_exist_ok=True)
        return twin

    def set_traps(self, action, *endings):
        """A job is to `die` or `wait` once, as it puts a file with each of these endings in place."""
        traps = self.folder / "traps"
        traps.mkdir(exist_ok=True)
        (self.folder / "sitecustomize.py").write_text(SABOTAGE.format(traps=str(traps)))
        for number, ending in enumerate(endings):
            (traps / str(number)).write_text(f"{ending} {action}")
        return traps

    def metrics(self):
        return (self.folder / "results/tiny/metrics.csv").read_text()

    def tgvae(self, *arguments):
        return self.python("-m", "tgvae", *arguments, "--configfile", "tiny.yaml")

    def passes_audit(self):
        """Under the overlay of the last run."""
        run = self.python("-m", "tgvae", "audit", "--configfile", "tiny.yaml", "--configfile", "overlay.yaml")
        return run.returncode == 0 and "passed" in run.stdout

    def planned(self, overlay=None):
        """The jobs of a dry run on `news`, as `rule/name`."""
        run = self.snakemake("-n", config=["datasets=news"], overlay=overlay)
        assert run.returncode == 0, run.stdout
        return set(re.findall(r"log: logs/(\S+)\.log", run.stdout))

    @contextmanager
    def edited(self, name, change):
        path = self.folder / name
        before, times = path.read_bytes(), path.stat()
        path.write_bytes(change(before))
        try:
            yield
        finally:
            path.write_bytes(before)
            os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
