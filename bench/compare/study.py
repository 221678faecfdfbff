"""A row that is not a rate, and has a procedure of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from .lineup import Stage
from .targets import Verdict


@dataclass(frozen=True)
class Study:
    name: str
    seconds: float
    """About how long it takes."""
    perform: Callable[[Stage], list[Verdict]]
    """Raises RunFailed."""
