"""Lays the results out as Markdown."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from .measurement import Measurement, Rounds, Row, medians
from .plan import Plan
from .results import Results
from .targets import Verdict, judge
from .workloads import CONTENDERS, KVLEASE, Workload

type Rows = Mapping[Workload, Row]


def render(plans: Sequence[Plan], results: Results) -> str:
    """The plans' rows, as far as they have results."""
    parts: dict[str, str] = {}
    missed: list[Verdict] = []
    set_ups: list[str] = []
    for plan in plans:
        keys = {f"{plan.group.name}/{workload.name}": workload for workload in plan.workloads}
        study_keys = [f"{plan.group.name}/{study.name}" for study in plan.studies]
        rows = {workload: results.rates[key] for key, workload in keys.items() if key in results.rates}
        verdicts = [verdict for workload, row in rows.items() for verdict in judge(workload, medians(row))]
        verdicts += [verdict for key in study_keys for verdict in results.studies.get(key, [])]
        parts[plan.group.title] = _group(rows, verdicts)
        missed += [replace(each, subject=f"{plan.group.name}: {each.subject}") for each in verdicts if not each.met]
        set_ups += [line for key in (*keys, *study_keys) for line in results.set_ups.get(key, [])]
    parts["Missed targets"] = _verdicts(missed) if len(plans) > 1 else ""
    parts["Set-up"] = _bullets(dict.fromkeys(set_ups))
    return _sections("##", parts)


def summarize_row(workload: Workload, row: Row) -> str:
    figures = medians(row)
    cells = []
    for name, rounds in row.items():
        rate = f"{figures[name].rate * workload.reported_per_cycle:,.0f}/s" if name in figures else ""
        ratio = _ratio(figures, name) if name != KVLEASE else ""
        cells.append(" ".join(filter(None, [name, rate, ratio and f"({ratio})", *rounds.failures])))
    return ", ".join(cells)


def _sections(mark: str, sections: Mapping[str, str]) -> str:
    return "\n\n".join(f"{mark} {title}\n\n{body}" for title, body in sections.items() if body)


def _group(rows: Rows, verdicts: Sequence[Verdict]) -> str:
    names = [name for name in CONTENDERS if any(name in row for row in rows.values())]
    shared = {workload: row for workload, row in rows.items() if workload.processes > 1}
    sized = {workload: row for workload, row in rows.items() if workload.cycle_covers_elements}
    unit = "Lookups, or elements loaded or iterated," if sized else "Cycles"
    sections = {
        f"{unit} per second (lowest to highest round)": _rates(rows, names),
        "Latency of a cycle in µs, p50 / p99": _figures(rows, names, lambda m: f"{m.p50_us:,.0f} / {m.p99_us:,.0f}"),
        "Client CPU per cycle in µs": _figures(rows, names, lambda m: f"{m.cpu_us:,.1f}"),
        "Peak memory of the client in MB": _figures(sized, [KVLEASE], lambda m: f"{m.peak_bytes / 1e6:,.1f}"),
        "Each process's share of the turns": _figures(shared, names, _shares),
        "Targets": _verdicts(verdicts),
        "Caveats": _bullets(_caveats(rows)),
    }
    return _sections("###", sections)


def _rates(rows: Rows, names: Sequence[str]) -> str:
    peers = [name for name in names if name != KVLEASE and KVLEASE in names]
    lines = []
    for workload, row in rows.items():
        rates = (_rate(row.get(name), workload.reported_per_cycle) for name in names)
        lines.append([workload.title, *rates, *(_ratio(medians(row), peer) for peer in peers)])
    return _table(["Workload", *names, *(f"vs {peer}" for peer in peers)], lines)


def _rate(rounds: Rounds | None, scale: int) -> str:
    if not rounds:
        return ""
    median = rounds.median()
    if not median:
        return "stalled" if set(rounds.failures) == {"stalled"} else "failed"
    thousands = [rate * scale / 1e3 for rate in rounds.rates()]
    return f"{median.rate * scale:,.0f} ({min(thousands):,.1f}-{max(thousands):,.1f}k)"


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


def _caveats(rows: Rows) -> Iterator[str]:
    for workload, row in rows.items():
        if len({rounds.taken for rounds in row.values()}) > 1:
            times = ", ".join(f"{name} at {rounds.taken}" for name, rounds in row.items())
            yield f"{workload.title}: the contenders did not take turns, but ran apart: {times}"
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
