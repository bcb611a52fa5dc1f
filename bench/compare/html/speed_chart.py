"""The main chart: how many times as long as Thunkery each peer takes."""

import math
from collections.abc import Iterator, Sequence

from ..contender import Role
from ..results import BEST_PEER, Comparison, Result, Run, mean_speedups
from ..sections import Section
from ..tables import times
from .drawing import Scale, bar, family, line, marker, shortened, svg, text
from .markup import Markup, style, tag

TITLE = "How many times as long each peer takes as Thunkery"
WIDE = 760
ROW = 34


def peers(comparison: Comparison) -> list[Result]:
    return [result for result in comparison.best_settings.values()
            if result.contender.role is Role.PEER and result.failure is None]


class SpeedChart:
    def __init__(self, comparisons: Sequence[Comparison], width: float) -> None:
        self.comparisons, self.width, self.is_wide = comparisons, width, width >= WIDE - 40
        doublings = [math.log2(each.speedup_over(peer) or 1)
                     for each in comparisons for peer in peers(each)]
        self.verdict_x = width - (205 if self.is_wide else 0)
        self.scale = Scale(min([0, *doublings]) - 0.25, max([1, *doublings]) + 0.15, 52,
                           self.verdict_x - 52)
        self.bound = [each for each in comparisons if each.workload.collector_bound]
        self.others = [each for each in comparisons if not each.workload.collector_bound]
        self.has_mean = len(self.bound) > 1
        self.top = 44 if self.is_wide else 62
        self.height = self.top + ROW * (len(comparisons) + self.has_mean)

    def x(self, speedup: float) -> float:
        return self.scale(math.log2(speedup))

    def legend(self) -> Iterator[Markup]:
        everyone = [(each, peer) for each in self.comparisons for peer in peers(each)]
        x, y = 6.0, 8
        for name, contender in {family(peer.contender): peer.contender
                                for _, peer in everyone}.items():
            yield marker(x, y, contender, name)
            yield text(x + 10, y, shortened(name, 8))
            x += 32 + 7.5 * min(len(name), 8)
        if not self.is_wide:
            x, y = 6, 27
        yield bar(x - 6, y - 6, x + 14, y + 6, "ours span")
        yield text(x + 20, y, "to the best peer")
        if over := [peer for each, peer in everyone if not each.within_budget(peer)]:
            yield marker(x + 136, y, over[0].contender, "", hollow=True)
            yield text(x + 146, y, "over the memory budget")

    def grid(self) -> Iterator[Markup]:
        stride = math.ceil((self.scale.high - self.scale.low) / 8)
        for doubling in range(math.ceil(self.scale.low), math.floor(self.scale.high) + 1):
            if doubling % stride == 0:
                x = self.scale(doubling)
                yield line(x, self.top, x, self.height, "grid" if doubling else "axis")
                yield text(x, self.top - 9, f"{2.0 ** doubling:g}×", "muted middle")

    def verdict(self, y: float, name: str, speedup: float | None, rival: str,
                classes: str = "") -> Iterator[Markup]:
        yield text(0, y, shortened(name, 8), f"name {classes}")
        if speedup is not None:
            yield bar(self.x(1), y - 9, self.x(speedup), y + 9,
                      f"{'ours' if speedup >= 1 else 'loss'} {classes or 'span'}")
        yield text(self.verdict_x, y, times(speedup), "name strong end")
        if self.is_wide:
            yield text(self.verdict_x + 10, y, shortened(rival, 32), "muted")

    def row(self, y: float, comparison: Comparison) -> Iterator[Markup]:
        best = comparison.best_peer
        over = "" if comparison.within_budget(comparison.ours) else "over budget; "
        yield from self.verdict(y, comparison.workload.name, comparison.speedup,
                                over + (best.contender.label if best else "no peer within budget"))
        # Markers that would hide one another step aside.
        last_x, lane = -math.inf, 0
        for peer in sorted(peers(comparison), key=lambda each: each.wall_s):
            speedup = comparison.speedup_over(peer) or 1
            x = self.x(speedup)
            lane = (lane + 1) % 3 if x - last_x < 8 else 0
            last_x = x
            yield marker(x, y + (0, -8, 8)[lane], peer.contender,
                         f"{peer.contender.label}: {peer.wall_s:.2f} s, {times(speedup)}",
                         hollow=not comparison.within_budget(peer))

    def content(self) -> Iterator[Markup]:
        first = self.top + ROW / 2
        mean_y = first + ROW * len(self.bound)
        if self.has_mean:
            yield bar(-6, mean_y - ROW / 2, self.width + 6, mean_y + ROW / 2, "band")
        yield from self.legend()
        yield from self.grid()
        for index, each in enumerate(self.bound):
            yield from self.row(first + ROW * index, each)
        if self.has_mean:
            yield from self.verdict(mean_y, "mean", mean_speedups(self.bound)[BEST_PEER],
                                    f"geometric, of those {len(self.bound)}", "strong")
        for index, each in enumerate(self.others):
            yield from self.row(mean_y + ROW * (index + self.has_mean), each)


def description(comparisons: Sequence[Comparison]) -> str:
    return "Speed-up over the best peer: " + ", ".join(
        f"{each.workload.name} {times(each.speedup)}" for each in comparisons)


def speed_chart(comparisons: Sequence[Comparison], width: float) -> Markup:
    chart = SpeedChart(comparisons, width)
    return svg(width, chart.height, description(comparisons), chart.content())


def standalone_speed_chart(run: Run) -> Markup:
    """It brings its own background, since an image cannot know the colour of its page."""
    comparisons, margin = run.section(Section.NATIVE), 20
    chart = SpeedChart(comparisons, WIDE - 2 * margin)
    height = chart.height + 88
    note = (f"Wall time, median of up to {run.rounds}. Each peer is at its best setting. "
            f"{shortened(run.machine.cpu, 44)}, {run.machine.cores} cores.")
    return svg(WIDE, height, description(comparisons), style("charts.css"),
               tag("rect", x=0.5, y=0.5, width=WIDE - 1, height=height - 1, rx=8, class_="card"),
               text(margin, 26, TITLE, "title"),
               tag("g", chart.content(), transform=f"translate({margin} 48)"),
               text(margin, height - 20, note, "muted small"), width=WIDE, height=height)
