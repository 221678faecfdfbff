"""Lays the results out as Markdown."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from .measurement import Measurement, Rounds, Row, medians
from .targets import Verdict
from .workloads import CONTENDERS, KVLEASE, Workload

Rows = Mapping[Workload, Row]


def render(rows: Rows, verdicts: Sequence[Verdict], environment: Iterable[str]) -> str:
    names = [name for name in CONTENDERS if any(name in row for row in rows.values())]
    shared = {workload: row for workload, row in rows.items() if workload.processes > 1}
    sections = {
        "Cycles per second (lowest to highest round)": _rates(rows, names),
        "Latency of a cycle in µs, p50 / p99": _figures(rows, names, lambda m: f"{m.p50_us:,.0f} / {m.p99_us:,.0f}"),
        "Client CPU per cycle in µs": _figures(rows, names, lambda m: f"{m.cpu_us:,.1f}"),
        "Each process's share of the turns": _figures(shared, names, _shares),
        "Targets": _verdicts(verdicts),
        "Runs that gave no figures": _bullets(_failures(rows)),
        "Set-up": _bullets(environment),
    }
    return "\n\n".join(f"## {title}\n\n{body}" for title, body in sections.items() if body)


def _rates(rows: Rows, names: Sequence[str]) -> str:
    peers = [name for name in names if name != KVLEASE and KVLEASE in names]
    lines = [
        [workload.title, *(_rate(row.get(name)) for name in names), *(_ratio(medians(row), peer) for peer in peers)]
        for workload, row in rows.items()
    ]
    return _table(["Workload", *names, *(f"vs {peer}" for peer in peers)], lines)


def _rate(rounds: Rounds | None) -> str:
    if not rounds:
        return ""
    median = rounds.median()
    if not median:
        return "stalled" if set(rounds.failures) == {"stalled"} else "failed"
    return f"{median.rate:,.0f} ({min(rounds.rates()) / 1e3:.1f}-{max(rounds.rates()) / 1e3:.1f}k)"


def _ratio(figures: Mapping[str, Measurement], peer: str) -> str:
    return f"{figures[KVLEASE].rate / figures[peer].rate:.2f}x" if KVLEASE in figures and peer in figures else ""


def _shares(measurement: Measurement) -> str:
    return " / ".join(f"{share:.0%}" for share in measurement.shares)


def _figures(rows: Rows, names: Sequence[str], cell: Callable[[Measurement], str]) -> str:
    lines = []
    for workload, row in rows.items():
        figures = medians(row)
        lines.append([workload.title, *(cell(figures[name]) if name in figures else "" for name in names)])
    return _table(["Workload", *names], lines)


def _verdicts(verdicts: Sequence[Verdict]) -> str:
    lines = [[each.subject, each.target, each.measured, "met" if each.met else "**missed**"] for each in verdicts]
    return _table(["Workload", "Target", "Measured", "Result"], lines)


def _failures(rows: Rows) -> Iterator[str]:
    for workload, row in rows.items():
        for name, rounds in row.items():
            total = len(rounds.failures) + len(rounds.measurements)
            for reason, count in Counter(rounds.failures).items():
                yield f"{workload.title}, {name}: {reason} in {count} of {total} rounds"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(header: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    """Padded, so that it reads well in a terminal too. Empty if there are no lines."""
    if not lines:
        return ""
    widths = [max(map(len, column)) for column in zip(header, *lines)]
    rule = ["-" * width for width in widths]
    return "\n".join(f"| {' | '.join(map(str.ljust, cells, widths))} |" for cells in (header, rule, *lines))
