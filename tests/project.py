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

ROOT = Path(__file__).parent.parent
LM, TGVAE, PLUS = CELLS = ("news_lm_s1", "news_tgvae_T3_K2_s1", "news_tgvae-plus_T3_s1")


class Project:
    def __init__(self, folder):
        self.folder, self.data = folder, folder / "my data"
        for name in ("tgvae", "workflow"):
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("config.yaml", "tests/tiny.yaml"):
            shutil.copy(ROOT / name, folder)
        self.data.mkdir()
        synthetic.write_news(self.data / "tmtoolkit-0.12.0-py3-none-any.whl", synthetic.texts(60))
        names = (f"aclImdb/{'test' if index < 20 else 'train'}/pos/{index}_9.txt" for index in range(60))
        synthetic.write_tar(
            self.data / "aclImdb_v1.tar.gz", dict(zip(names, synthetic.texts(60), strict=True))
        )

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

    def python(self, *arguments):
        environment = {
            "PYTHONPATH": str(self.folder),
            "TGVAE_DATA": str(self.data),
            "CUDA_VISIBLE_DEVICES": "",
        }
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(
            [sys.executable, *arguments], cwd=self.folder, env=os.environ | environment, **options
        )

    def snakemake(self, *arguments, config=(), overlay=None):
        (self.folder / "overlay.yaml").write_text(overlay or json.dumps({"study": "tiny"}))
        files = ["--configfile", "tiny.yaml", "overlay.yaml", *(["--config", *config] if config else [])]
        return self.python("-m", "snakemake", *arguments, "--cores", "2", *files)

    def tgvae(self, *arguments):
        return self.python("-m", "tgvae", *arguments, "--configfile", "tiny.yaml")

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
