"""The time and memory that jobs took, as the study's published records state them."""

import re
from functools import cached_property
from pathlib import Path

from tgvae.files import read_json
from tgvae.pipeline.current import Entry, changed_settings
from tgvae.pipeline.graph import JobGraph
from tgvae.pipeline.study import Study


class Measured:
    def __init__(self, study: Study, reference: Path) -> None:
        self.graph = JobGraph(study, reference)

    def entry(self, step: str, name: str, device: str) -> Entry | None:
        """The lineage of the same job on the same kind of device, with any seed."""
        return self._entries.get((step, _without_seed(name), device))

    @cached_property
    def _entries(self) -> dict[tuple[str, str, str], Entry]:
        found = {}
        for path in sorted(self.graph.folder.path.glob("records/*.json")):
            for entry in read_json(path)["lineage"]:
                job = self.graph.maker(next(iter(entry["outputs"])))
                if job and not entry.get("resumed") and not changed_settings(entry, job):
                    device = "cuda" if entry["hardware"].get("gpu") else "cpu"
                    found[entry["step"], _without_seed(job.name), device] = entry
        return found


def _without_seed(name: str) -> str:
    return re.sub(r"_s\d+$", "", name)
