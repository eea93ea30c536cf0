"""The commit, packages and hardware of this process, with nothing that names a person or a machine."""

import os
import platform
import re
import resource
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tgvae.lineage.code import PACKAGE

LIBRARIES = (
    "matplotlib",
    "nltk",
    "numpy",
    "pandas",
    "pydantic",
    "safetensors",
    "scipy",
    "sklearn",
    "torch",
    "transformers",
    "sacrebleu",
    "av",
)


def checkout() -> dict[str, Any]:
    """The commit, and whether the tree differs from it. Both are None outside a git checkout."""
    root = PACKAGE.parent
    if not (root / ".git").exists() or not shutil.which("git"):
        return {"commit": None, "dirty": None}
    # Published results and DVC's lock file are products of a run, not part of what ran.
    command = "git --no-optional-locks status --porcelain=v2 --branch -- . :!results :!dvc.lock"
    status = subprocess.run(command.split(), cwd=root, capture_output=True, text=True).stdout
    commit = re.search(r"^# branch.oid (\w+)", status, re.MULTILINE)
    if not commit:
        return {"commit": None, "dirty": None}
    return {"commit": commit[1], "dirty": any(not line.startswith("#") for line in status.splitlines())}


def packages() -> dict[str, str]:
    """The versions of the libraries that this process has loaded."""
    loaded = [name.replace("sklearn", "scikit-learn") for name in LIBRARIES if name in sys.modules]
    return {"python": platform.python_version()} | {name: version(name) for name in loaded}


def peak_megabytes() -> int:
    """The most memory that this process has held."""
    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)


def hardware() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    found = {
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": model[1] if model else platform.processor(),
        "cores": os.cpu_count(),
    }
    if torch := sys.modules.get("torch"):
        found["threads"] = torch.get_num_threads()
        found["gpu"] = torch.cuda.get_device_name() if torch.cuda.is_initialized() else None
    return found
