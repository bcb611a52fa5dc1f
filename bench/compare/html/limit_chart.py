"""One workload's time against its heap limit."""

from collections.abc import Iterator

from ..results import Comparison, Result
from .drawing import PANEL_WIDTH, Scale, colour, line, round_ticks, shortened, svg, text
from .markup import Markup, tag

HEIGHT, TOP, BOTTOM, LEFT = 214, 22, 164, 38
UNLIMITED_X = PANEL_WIDTH - 22


def point(x: float, y: Scale, result: Result, limit: str) -> Iterator[Markup]:
    yield text(x, BOTTOM + 13, limit, "middle")
    if result.failure is not None:
        yield tag("g", tag("title", result.failure), text(
            x, BOTTOM - 10, "too small" if result.is_exhausted else "failed", "bad middle small"))
        return
    yield text(x, BOTTOM + 28, f"{result.peak_mib:.0f}", "muted middle")
    yield tag("circle", tag("title", f"{result.collector_s:.2f} s in the collector"), cx=x,
              cy=y(result.wall_s), r=4, class_="marker ours")
    yield text(x, y(result.wall_s) - 13, f"{result.wall_s:.2f}", "strong middle halo")


def limit_chart(comparison: Comparison, best_peer: Result | None) -> Markup:
    limits = [(result.contender.limit or 0, result) for result in comparison.limited]
    finished = [(limit, result) for limit, result in limits if result.failure is None]
    rivals = [best_peer] if best_peer else []
    ticks = round_ticks(max(result.wall_s for result in
                            [comparison.ours, *rivals, *(result for _, result in finished)]))
    x = Scale(limits[0][0], limits[-1][0], LEFT + 26, UNLIMITED_X - 54)
    y = Scale(0, ticks[-1], BOTTOM, TOP)
    return svg(
        PANEL_WIDTH, HEIGHT, f"Time against heap limit on {comparison.workload.name}",
        ((line(LEFT, y(tick), PANEL_WIDTH, y(tick), "grid" if tick else "axis"),
          text(LEFT - 5, y(tick), f"{tick:g}", "muted end")) for tick in ticks),
        text(0, 4, "seconds", "muted"), text(0, BOTTOM + 13, "limit", "muted"),
        text(0, BOTTOM + 28, "MiB", "muted"),
        ((line(LEFT, y(rival.wall_s), PANEL_WIDTH, y(rival.wall_s),
               f"rival dashed {colour(rival.contender)}"),
          line(LEFT, HEIGHT - 5, LEFT + 18, HEIGHT - 5, f"rival dashed {colour(rival.contender)}"),
          text(LEFT + 24, HEIGHT - 5, f"{shortened(rival.contender.name, 24)}: "
               f"{rival.wall_s:.2f} s in {rival.peak_mib:.0f} MiB", "muted")) for rival in rivals),
        tag("polyline", class_="curve ours", points=" ".join(
            f"{x(limit):.1f},{y(result.wall_s):.1f}" for limit, result in finished)),
        (point(x(limit), y, result, f"{limit:g}×") for limit, result in limits),
        point(UNLIMITED_X, y, comparison.ours, "none"))
