"""Bars, lines and intervals, as shapes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import ceil, floor, log10

import numpy as np

from rumorgraph.validation.report.blocks import Figure

# Okabe and Ito's colours, which people with every common colour blindness can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
BLUE, RED, GREY, FAINT = PALETTE[0], PALETTE[1], "#8a8f98", "#e3e5e8"
HALF, FULL = 460, 940  # widths
Ticks = Mapping[float, str]


def colours(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(names, cycle(PALETTE)))


def round_ticks(low: float, high: float) -> Ticks:
    """About five round numbers that cover the range."""
    span = (high - low) or 1
    unit = 10 ** floor(log10(span / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 6)
    steps = range(floor(low / step), ceil((low + span) / step) + 1)
    return {index * step: f"{index * step:,g}" for index in steps}


@dataclass
class Axes:
    figure: Figure
    across: tuple[float, float]
    up: tuple[float, float]
    left: int = 62

    def x(self, value: float) -> float:
        return float(np.interp(value, self.across, (self.left, self.figure.width - 16)))

    def y(self, value: float) -> float:
        return float(np.interp(value, self.up, (self.figure.height - 40, 10)))

    def frame(self, across: Ticks, up: Ticks, x_title: str, y_title: str = "") -> None:
        draw, bottom = self.figure.draw, self.y(self.up[0])
        start, end = map(self.x, self.across)
        for value, label in up.items():
            draw("line", x1=start, x2=end, y1=self.y(value), y2=self.y(value), stroke=FAINT)
            draw("text", label, x=start - 6, y=self.y(value) + 4, text_anchor="end")
        for value, label in across.items():
            draw("line", x1=self.x(value), x2=self.x(value), y1=bottom, y2=bottom + 4, stroke=GREY)
            draw("text", label, x=self.x(value), y=bottom + 17, text_anchor="middle")
        draw("text", x_title, x=(start + end) / 2, y=bottom + 35, text_anchor="middle")
        turned = f"translate(11 {bottom / 2}) rotate(-90)"
        draw("text", y_title, transform=turned, text_anchor="middle")

    def line(self, xs: Iterable[float], ys: Iterable[float], **style: object) -> None:
        points = " ".join(f"{self.x(x):.1f},{self.y(y):.1f}" for x, y in zip(xs, ys, strict=True))
        self.figure.draw("polyline", points=points, **{"fill": "none", "stroke_width": 2} | style)


def bars(
    title: str, labels: Sequence[str], series: Mapping[str, np.ndarray], x_title: str, y_title: str
) -> Figure:
    """Each series beside the others, over each label."""
    figure = Figure(title, HALF, 240, legend=colours(series))
    up = round_ticks(0, max(max(values.max() for values in series.values()), 5))
    axes = Axes(figure, (0, len(labels)), (0, max(up)))
    every = ceil(len(labels) * (max(map(len, labels)) + 3) / 60)
    axes.frame({i + 0.5: labels[i] for i in range(0, len(labels), every)}, up, x_title, y_title)
    width = 0.8 / len(series)
    for place, (name, values) in enumerate(series.items()):
        for index in np.flatnonzero(values):
            x, y = axes.x(index + 0.1 + place * width), axes.y(values[index])
            size = {"width": axes.x(width) - axes.x(0), "height": axes.y(0) - y}
            figure.draw("rect", x=x, y=y, fill=figure.legend[name], **size)
    return figure


def funnel(stages: Mapping[str, int]) -> Figure:
    figure = Figure("From source to split", HALF, 28 * len(stages) + 8)
    for index, (name, count) in enumerate(stages.items()):
        y, width = 28 * index + 4, 240 * count / max(*stages.values(), 1)
        figure.draw("text", name, x=140, y=y + 15, text_anchor="end")
        figure.draw("rect", x=148, y=y, width=width, height=22, rx=2, fill=BLUE)
        figure.draw("text", f"{count:,}", x=154 + width, y=y + 15)
    return figure


def intervals(title: str, rows: Sequence[tuple[str, float, Sequence[float], str]]) -> Figure:
    """Each row is a name, an AUC, its interval and a colour."""
    figure = Figure(title, HALF, 22 * len(rows) + 50)
    low = min(floor(min(interval[0] for _, _, interval, _ in rows) * 10) / 10, 0.4)
    axes = Axes(figure, (low, 1), (len(rows) * -1, 0), left=140)
    names = {-index - 0.5: name for index, (name, *_) in enumerate(rows)}
    axes.frame({t / 10: f"{t / 10:g}" for t in range(round(low * 10), 11)}, names, "AUC")
    axes.line((0.5, 0.5), axes.up, stroke=GREY, stroke_dasharray=4, stroke_width=1)
    for y, (_, value, interval, colour) in zip(names, rows, strict=True):
        axes.line(interval, (y, y), stroke=colour)
        figure.draw("circle", cx=axes.x(value), cy=axes.y(y), r=4.5, fill=colour)
    return figure


def curve(
    title: str, x_title: str, points: Sequence[tuple[float, float, Sequence[float]]]
) -> Figure:
    """Each point is a position, an AUC and its interval."""
    figure = Figure(title, HALF, 240)
    xs, ys, bands = zip(*points, strict=True)
    lows, highs = zip(*bands, strict=True)
    across, up = round_ticks(0, max(xs)), round_ticks(min(*lows, 0.5), 1)
    axes = Axes(figure, (0, max(across)), (min(up), max(up)))
    axes.frame(across, up, x_title, "AUC")
    axes.line(xs + xs[::-1], lows + highs[::-1], fill=BLUE, opacity=0.15)
    axes.line(axes.across, (0.5, 0.5), stroke=GREY, stroke_dasharray=4, stroke_width=1)
    axes.line(xs, ys, stroke=BLUE)
    for x, y in zip(xs, ys, strict=True):
        figure.draw("circle", cx=axes.x(x), cy=axes.y(y), r=3.5, fill=BLUE)
    return figure
