"""What an audit reports."""

from typing import NamedTuple

DEPENDANTS_SHOWN = 4


class Finding(NamedTuple):
    file: str
    problem: str
    fails: bool = True
    dependants: tuple[str, ...] = ()

    def __str__(self) -> str:
        text = f"{'FAIL' if self.fails else 'note'}  {self.file}: {self.problem}"
        if self.fails and self.dependants:
            text += f"\n      made from it: {', '.join(self.dependants[:DEPENDANTS_SHOWN])}"
            if len(self.dependants) > DEPENDANTS_SHOWN:
                text += f" and {len(self.dependants) - DEPENDANTS_SHOWN} more"
        return text
