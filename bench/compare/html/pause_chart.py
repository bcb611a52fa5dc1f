"""One workload's pauses, as a histogram for each collector."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from ..logs import Log
from ..results import Comparison, Result
from .drawing import PANEL_WIDTH, Scale, bar, colour, line, shortened, svg, text
from .markup import Markup

# The first bin takes all that GHC's log rounds to nothing.
EDGES_MS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512)
BIN_WIDTH = PANEL_WIDTH / (len(EDGES_MS) + 1)
ROW, TALLEST = 84, 32


def binned(log: Log) -> Counter[int]:
    counts: Counter[int] = Counter()
    for seconds, count in log.pauses:
        counts[bisect_right(EDGES_MS, round(1000 * seconds, 6))] += count
    return counts


def row(top: float, result: Result, most: int) -> Iterator[Markup]:
    base = top + ROW - 18
    for index in range(1, len(EDGES_MS) + 1):
        yield line(index * BIN_WIDTH, top + 20, index * BIN_WIDTH, base)
    yield text(0, top + 8, shortened(result.contender.label, 26), "strong")
    yield line(0, base, PANEL_WIDTH, base, "axis")
    if result.failure is not None:
        yield text(0, base - 14, shortened(f"failed: {result.failure}", 54), "bad")
        return
    yield text(PANEL_WIDTH, top + 8, f"longest {1000 * result.longest_pause_s:.1f} ms", "end")
    y = Scale(0, math.log(most), base - 3, base - TALLEST)
    for index, count in sorted(binned(result.typical_log).items()):
        left, height = index * BIN_WIDTH, y(math.log(count))
        yield bar(left + 1.5, base, left + BIN_WIDTH - 1.5, height, colour(result.contender))
        yield text(left + BIN_WIDTH / 2, height - 7, str(count), "middle small")


def pause_chart(comparison: Comparison) -> Markup:
    most = max((count for result in comparison.results if result.failure is None
                for count in binned(result.typical_log).values()), default=1)
    bottom = ROW * len(comparison.results) - 8
    return svg(PANEL_WIDTH, bottom + 12, f"Pauses on {comparison.workload.name}",
               (row(ROW * index, result, most) for index, result in enumerate(comparison.results)),
               (text(BIN_WIDTH * index, bottom + 2, str(edge), "muted middle small")
                for index, edge in enumerate(EDGES_MS, 1)),
               text(PANEL_WIDTH, bottom + 2, "ms", "muted end small"))
