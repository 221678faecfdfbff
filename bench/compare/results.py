"""The latest figures of every row, whichever run they are from, and the file that keeps them."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .measurement import Measurement, Rounds, Row
from .targets import Verdict


@dataclass
class Results:
    """By GROUP/ROW."""

    rates: dict[str, Row] = field(default_factory=dict)
    studies: dict[str, list[Verdict]] = field(default_factory=dict)
    set_ups: dict[str, list[str]] = field(default_factory=dict)
    """Lines that say where and how the row was last run."""

    @staticmethod
    def load(file: Path) -> Results:
        """Empty if there is no such file."""
        if not file.exists():
            return Results()
        try:
            saved = json.loads(file.read_text())
            rates = {key: {name: _rounds(each) for name, each in row.items()} for key, row in saved["rates"].items()}
            studies = {key: [Verdict(**each) for each in verdicts] for key, verdicts in saved["studies"].items()}
            return Results(rates, studies, saved["set_ups"])
        except (ValueError, KeyError, TypeError) as cause:
            raise OSError(f"{file} does not hold saved results: {cause!r}") from None

    def save(self, file: Path) -> None:
        """An interruption leaves the file as it was."""
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_name(f"{file.name}.new")
        unfinished.write_text(json.dumps(asdict(self), indent=1) + "\n")
        unfinished.replace(file)


def _rounds(saved: dict[str, Any]) -> Rounds:
    return Rounds(saved["taken"], [Measurement(**each) for each in saved["measurements"]], saved["failures"])
