"""What a job hands back."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Outcome:
    summary: str
    notes: list[str] = field(default_factory=list)  # what was assumed or left out
    figures: dict[str, Any] = field(default_factory=dict)  # for a JSON report
    failures: list[str] = field(default_factory=list)  # of parts of a batch

    @property
    def report(self) -> dict[str, Any]:
        """What `--report` writes, and a script gets."""
        return self.figures | {"notes": self.notes}
