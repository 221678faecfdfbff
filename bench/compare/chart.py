"""Draws kvlease's rate as a multiple of Redisson's, for every saved row that has both, as SVG."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from .matrix import GROUPS
from .measurement import Measurement, medians
from .results import Results
from .targets import needed_rate
from .workloads import KVLEASE, REDISSON, Workload

_LABEL_WIDTH, _PER_DOUBLING, _COLUMN_WIDTH, _LINE_HEIGHT, _TOP = 290, 36, 520, 15, 46
_LOWEST, _HIGHEST = 0.5, 16
_MET, _MISSED = "#2878b5", "#e08214"
_LEGEND = (
    "kvlease's rate as a multiple of Redisson's, on a log scale. A tick marks the target, which for one caller may be"
    " 90% of the floor. Blue meets it; orange does not."
)

_Bar = tuple[Workload, Mapping[str, Measurement]]


def draw(results: Results) -> str:
    panels = {group.title: bars for group in GROUPS if (bars := list(_bars(group.name, group.workloads, results)))}
    heights = [_TOP, _TOP]
    shapes = [f'<text x="10" y="20">{escape(_LEGEND)}</text>']
    for title, bars in panels.items():
        column = heights.index(min(heights))
        content = "\n".join(_panel(title, bars))
        shapes.append(f'<g transform="translate({10 + column * _COLUMN_WIDTH} {heights[column]})">\n{content}\n</g>')
        heights[column] += (len(bars) + 2) * _LINE_HEIGHT
    size = f'width="{2 * _COLUMN_WIDTH + 10}" height="{max(heights)}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])


def _bars(group: str, workloads: Sequence[Workload], results: Results) -> Iterator[_Bar]:
    for workload in workloads:
        figures = medians(results.rates.get(f"{group}/{workload.name}", {}))
        if KVLEASE in figures and REDISSON in figures:
            yield workload, figures


def _panel(title: str, bars: list[_Bar]) -> Iterator[str]:
    yield f'<text font-weight="bold">{escape(title)}</text>'
    for multiple in (1, 2, 4, 8):
        yield f'<text x="{_x(multiple)}" text-anchor="middle" fill="#666">{multiple}x</text>'
        yield f'<path d="M{_x(multiple)} 3v{len(bars) * _LINE_HEIGHT}" stroke="#ddd"/>'
    for line, (workload, figures) in enumerate(bars, start=1):
        y, theirs = line * _LINE_HEIGHT, figures[REDISSON].rate
        ratio, target = figures[KVLEASE].rate / theirs, needed_rate(workload, figures) / theirs
        colour = _MET if ratio >= target else _MISSED
        yield f'<text y="{y}">{escape(workload.title)}</text>'
        yield f'<path d="M{_x(1)} {y - 4}H{_x(ratio)}" stroke="{colour}" stroke-width="10"/>'
        yield f'<path d="M{_x(target)} {y - 10}v12" stroke="black"/>'
        yield f'<text x="{_x(max(ratio, target, 1)) + 4}" y="{y}">{ratio:.1f}</text>'


def _x(multiple: float) -> int:
    return _LABEL_WIDTH + round(_PER_DOUBLING * math.log2(min(max(multiple, _LOWEST), _HIGHEST) / _LOWEST))
