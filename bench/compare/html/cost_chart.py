"""One workload's time and memory, for every program at its best setting."""

from collections.abc import Iterator

from ..contender import Role
from ..results import Comparison, Result
from .drawing import PANEL_WIDTH, Scale, bar, colour, line, shortened, svg, text
from .markup import Markup

TOP, ROW = 22, 21
TIME_X, MEMORY_X = 128, 262


def row(y: float, comparison: Comparison, result: Result, time: Scale, memory: Scale,
        ) -> Iterator[Markup]:
    label = result.contender.label
    stands_out = result.contender.role is Role.OURS or result is comparison.best_peer
    weight = "strong" if stands_out else ""
    yield text(0, y, shortened(result.contender.name, 18), weight)
    if result.failure is not None:
        yield text(TIME_X, y, shortened(f"failed: {result.failure}", 36), "bad")
        return
    fill = colour(result.contender) + ("" if stands_out else " faded")
    walls = sorted(sample.wall_s for sample in result.samples)
    yield bar(TIME_X, y - 6, time(result.wall_s), y + 6, fill,
              f"{label}: " + ", ".join(f"{wall:.2f}" for wall in walls)
              + f" s; CPU {result.cpu_s:.2f} s")
    if result.logs:
        yield bar(time(result.without_collection_s), y - 6, time(result.wall_s), y + 6, "collector",
                  f"in the collector: {result.collector_s:.2f} s")
    if len(walls) > 1:
        yield line(time(walls[0]), y, time(walls[-1]), y, "range")
    yield text(time(walls[-1]) + 4, y, f"{result.wall_s:.2f}", weight)
    yield bar(MEMORY_X, y - 6, memory(result.peak_mib), y + 6, fill)
    yield text(PANEL_WIDTH, y, f"{result.peak_mib:.0f}",
               "end " + (weight if comparison.within_budget(result) else "bad strong"))


def cost_chart(comparison: Comparison) -> Markup:
    results = list(comparison.best_settings.values())
    samples = [sample for result in results for sample in result.samples]
    budget = comparison.workload.budget_mib
    time = Scale(0, max(sample.wall_s for sample in samples), TIME_X, MEMORY_X - 42)
    memory = Scale(0, max(budget, *(sample.peak_mib for sample in samples)), MEMORY_X,
                   PANEL_WIDTH - 30)
    height = TOP + ROW * len(results)
    return svg(PANEL_WIDTH, height, f"Time and memory on {comparison.workload.name}",
               text(TIME_X, 8, "wall seconds", "muted"), text(MEMORY_X, 8, "peak MiB", "muted"),
               line(memory(budget), TOP, memory(budget), height, "axis dashed"),
               (row(TOP + ROW * (index + 0.5), comparison, result, time, memory)
                for index, result in enumerate(results)))
