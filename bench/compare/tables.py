"""The comparison's tables, for both the terminal and the HTML report."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from .contender import Role
from .results import Comparison, Result, Run, mean_speedups
from .sections import Section
from .targets import Score, scores

OVER_BUDGET = "OVER BUDGET"
SUMMARY_TITLES = {
    Section.NATIVE: "Thunkery against the fastest collector within each budget",
    Section.COMPACT: "The same with compact words",
    Section.ONE_CORE: "The same with every contender on one core",
    Section.HELD_OUT: "The held-out workloads, which are in no mean",
}


@dataclass(frozen=True)
class Table:
    title: str
    alignments: str  # A < or a > for each column.
    heading: Sequence[str]
    rows: Sequence[Sequence[str]]


def times(ratio: float | None) -> str:
    return "n/a" if ratio is None else f"{ratio:.2f}x"


def time_and_peak(result: Result) -> str:
    return f"{result.wall_s:.2f} ({result.peak_mib:.0f})"


def result_row(comparison: Comparison, result: Result) -> list[str]:
    if result.failure is not None:
        return [result.contender.name, "", "", "", "", f"FAILED: {result.failure}"]
    heap_mib = result.samples[-1].heap_mib
    notes = {
        "best peer": result is comparison.best_peer,
        "manual freeing": result.contender.role is Role.BASELINE,
        OVER_BUDGET: not comparison.within_budget(result),
        f"heap {heap_mib} MiB": heap_mib is not None,
    }
    return [result.contender.name, f"{result.wall_s:.2f}", f"{result.cpu_s:.2f}",
            f"{result.peak_mib:.1f}", times(comparison.speedup_over(result)),
            ", ".join(note for note, applies in notes.items() if applies)]


def workload_table(comparison: Comparison) -> Table:
    workload = comparison.workload
    return Table(f"{workload.name} {workload.size}, budget {workload.budget_mib} MiB", "<>>>><",
                 ["", "wall s", "CPU s", "peak MiB", "wall / Thunkery", ""],
                 [result_row(comparison, result) for result in comparison.results])


def summary_row(comparison: Comparison) -> list[str]:
    ours, best = comparison.ours, comparison.best_peer
    floor_s = ours.without_collection_s
    return [comparison.workload.name, best.contender.name if best else "none within budget",
            f"{best.wall_s:.2f}" if best else "", f"{ours.wall_s:.2f}", times(comparison.speedup),
            f"{floor_s:.2f}", times(best.wall_s / floor_s if best else None),
            f"{ours.peak_mib:.1f}", str(comparison.workload.budget_mib),
            "kept" if comparison.within_budget(ours) else OVER_BUDGET]


def summary_table(run: Run, section: Section) -> Table:
    return Table(SUMMARY_TITLES[section], "<<>>>>>>><",
                 ["", "best peer", "its s", "our s", "speed-up", "s without GC", "at best",
                  "peak MiB", "budget", ""], list(map(summary_row, run.section(section))))


def means_table(run: Run) -> Table:
    native = run.section(Section.NATIVE)
    names = ", ".join(each.workload.name for each in native if each.workload.collector_bound)
    return Table(f"Geometric mean speed-up on the collector-bound workloads ({names})", "<>", [],
                 [[f"over {rival}", times(mean)] for rival, mean in mean_speedups(native).items()])


def pause_row(comparison: Comparison, result: Result) -> list[str]:
    names = [comparison.workload.name, result.contender.name]
    if result.failure is not None:
        return [*names, "", "", "", "", "failed"]
    log = result.typical_log
    return [*names, str(log.pause_count), f"{log.collector_s:.2f}",
            *(f"{1000 * seconds:.2f}" for seconds in (log.percentile_s(0.5), log.percentile_s(0.99),
                                                      log.longest_pause_s))]


def pause_table(run: Run) -> Table:
    return Table("Pauses", "<<>>>>>",
                 ["", "", "count", "total s", "median ms", "p99 ms", "longest ms"],
                 [pause_row(each, result)
                  for each in run.section(Section.PAUSES) for result in each.results])


def limit_cell(result: Result) -> str:
    if result.failure is None:
        return time_and_peak(result)
    return "too small" if result.is_exhausted else "failed"


def limit_table(run: Run) -> Table:
    comparisons = run.section(Section.HEAP_LIMIT)
    limits = [result.contender.limit for each in comparisons[:1] for result in each.limited]
    return Table("Wall seconds (peak MiB) with max-heap at a multiple of the live data",
                 "<" + ">" * (len(limits) + 1), ["", *(f"{limit}x" for limit in limits), "none"],
                 [[each.workload.name, *map(limit_cell, [*each.limited, each.ours])]
                  for each in comparisons])


def score_row(score: Score) -> list[str]:
    over = f"; {OVER_BUDGET} on {', '.join(score.over_budget)}" if score.over_budget else ""
    return [score.name, times(score.measured), f"{score.target:.1f}x",
            "met" if score.is_met else "missed", score.detail + over]


def target_table(run: Run) -> Table:
    return Table("Targets", "<>><<", ["", "measured", "target", "", ""],
                 list(map(score_row, scores(run))))


def ratio_table(comparisons: Sequence[Comparison], ours: int, rivals: Sequence[int]) -> Table:
    """One contender against each of some others, all given by their places in the results."""
    for each in comparisons:
        each.require_no_failure()
    heading = ["s (MiB)", comparisons[0].results[ours].contender.name]
    rows = [[f"{each.workload.name} {each.workload.size}", time_and_peak(each.results[ours])]
            for each in comparisons] + [["geometric mean", ""]]
    for rival in rivals:
        pairs = [(each.results[ours], each.results[rival]) for each in comparisons]
        speedups = [theirs.wall_s / mine.wall_s for mine, theirs in pairs]
        shares = [mine.peak_mib / theirs.peak_mib for mine, theirs in pairs]
        heading += [pairs[0][1].contender.name, "speed-up", "memory"]
        for row, figures, speedup, share in zip(
                rows, [*(time_and_peak(theirs) for _, theirs in pairs), ""],
                [*speedups, geometric_mean(speedups)], [*shares, geometric_mean(shares)]):
            row += [figures, times(speedup), f"{share:.0%}"]
    return Table("", "<" + ">" * (len(heading) - 1), heading, rows)
