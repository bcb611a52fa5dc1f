"""The comparison's tables, for both the terminal and the HTML report."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean, median

from .contender import Role
from .results import Comparison, Result, Run, mean, mean_speedups
from .sections import Section

OVER_BUDGET = "OVER BUDGET"
SUMMARY_TITLES = {
    Section.NATIVE: "Thunkery against the fastest collector within each budget",
    Section.COMPACT: "Thunkery with compact words, against the same peers",
    Section.ONE_CORE: "Thunkery against the best peer, with every contender on one core",
    Section.HELD_OUT: "The held-out workloads, which are in no mean",
}


@dataclass(frozen=True)
class Table:
    title: str
    alignments: str  # A < or a > for each column.
    heading: Sequence[str]
    rows: Sequence[Sequence[str]]


def times(ratio: float | None) -> str:
    return "n/a" if ratio is None else f"{ratio:.2f}×"


def wall_and_cpu(result: Result) -> str:
    return f"{result.wall_s:.2f} / {result.cpu_s:.2f}"


def time_and_peak(result: Result) -> str:
    return f"{wall_and_cpu(result)} ({result.peak_mib:.0f})"


def failure_cell(result: Result) -> str:
    return "too small" if result.is_exhausted else "failed"


def notes(comparison: Comparison, result: Result) -> str:
    if result.failure is not None:
        return f"{'FAILED' if result.is_broken else 'too small'}: {result.failure}"
    heap_mib = result.samples[-1].heap_mib
    applicable = {
        "best peer": result is comparison.best_peer,
        "manual freeing": result.contender.role is Role.BASELINE,
        OVER_BUDGET: not comparison.within_budget(result),
        f"heap {heap_mib} MiB": heap_mib is not None,
    }
    return ", ".join(note for note, applies in applicable.items() if applies)


def result_row(comparison: Comparison, result: Result) -> list[str]:
    figures = [""] * 5 if result.failure is not None else [
        str(len(result.samples)), f"{result.wall_s:.2f}", f"{result.cpu_s:.2f}",
        f"{result.peak_mib:.1f}", times(comparison.speedup_over(result))]
    return [result.contender.label, *figures, notes(comparison, result)]


def workload_tables(run: Run) -> list[Table]:
    """One table for each workload, with every setting that was tried."""
    return [Table(f"{each.workload.name} {each.workload.size}, "
                  f"budget {each.workload.budget_mib} MiB", "<>>>>><",
                  ["", "runs", "wall s", "CPU s", "peak MiB", "wall / Thunkery", ""],
                  [result_row(each, result) for result in each.results])
            for each in run.section(Section.NATIVE) + run.section(Section.HELD_OUT)]


def peer_cell(comparison: Comparison, name: str) -> str:
    result = comparison.best_settings.get(name)
    if result is None:
        return ""
    if result.failure is not None:
        return failure_cell(result)
    return time_and_peak(result) + ("" if comparison.within_budget(result) else ", over")


def peer_table(comparisons: Sequence[Comparison]) -> Table:
    names = list(dict.fromkeys(name for each in comparisons for name in each.best_settings))
    return Table("Wall / CPU seconds (peak MiB), each at its best setting within the budget",
                 "<" + ">" * len(names), ["", *names],
                 [[each.workload.name, *(peer_cell(each, name) for name in names)]
                  for each in comparisons])


def peer_tables(run: Run) -> list[Table]:
    return [peer_table(run.section(section)) for section in (Section.NATIVE, Section.HELD_OUT)]


def summary_row(comparison: Comparison) -> list[str]:
    ours, best, thriftiest = comparison.ours, comparison.best_peer, comparison.thriftiest_peer
    return [comparison.workload.name, best.contender.label if best else "none within budget",
            wall_and_cpu(best) if best else "", wall_and_cpu(ours), times(comparison.speedup),
            f"{thriftiest.cpu_s:.2f}" if thriftiest else "", times(comparison.cpu_speedup),
            f"{ours.without_collection_s:.2f}", f"{ours.peak_mib:.0f}",
            str(comparison.workload.budget_mib),
            "" if comparison.within_budget(ours) else OVER_BUDGET]


def summary_table(run: Run, section: Section) -> Table:
    comparisons = run.section(section)
    rows = list(map(summary_row, comparisons))
    bound = [each for each in comparisons if each.workload.collector_bound]
    if len(bound) > 1:
        rows.append([f"mean of {len(bound)}", "", "", "",
                     times(mean(each.speedup for each in bound)), "",
                     times(mean(each.cpu_speedup for each in bound)), *[""] * 4])
    return Table(SUMMARY_TITLES[section], "<<>>>>>>>><",
                 ["", "best peer", "its wall / CPU s", "our wall / CPU s", "speed-up",
                  "least peer CPU s", "CPU speed-up", "s without GC", "peak MiB", "budget", ""],
                 rows)


def means_table(run: Run) -> Table:
    native = run.section(Section.NATIVE)
    names = ", ".join(each.workload.name for each in native if each.workload.collector_bound)
    return Table(f"Geometric means on the collector-bound workloads ({names})", "<>",
                 ["over", "speed-up"],
                 [[rival, times(speedup)] for rival, speedup in mean_speedups(native).items()])


def stall_row(comparison: Comparison, result: Result) -> list[str]:
    names = [comparison.workload.name, result.contender.label]
    if result.failure is not None:
        return [*names, *[""] * 6, failure_cell(result)]
    worst = [stalls.worst_ms for stalls in result.stalls]
    return [*names, str(len(worst)), f"{result.worst_stall_ms:.2f}",
            f"{min(worst):.2f} to {max(worst):.2f}" if len(worst) > 1 else "",
            f"{median(stalls.over_1_ms for stalls in result.stalls):.0f}", wall_and_cpu(result),
            f"{result.peak_mib:.0f}", "" if comparison.within_budget(result) else OVER_BUDGET]


def stall_table(run: Run) -> Table:
    return Table("Worst stalls by each program's own clock, as medians of the runs' worst",
                 "<<>>>>>><", ["", "", "runs", "worst ms", "range", "over 1 ms", "wall / CPU s",
                               "peak MiB", ""],
                 [stall_row(each, result)
                  for each in run.section(Section.STALLS) for result in each.results])


def threads_row(comparison: Comparison) -> list[str]:
    one, two = sorted(comparison.results, key=lambda result: result.contender.mutators)
    return [comparison.workload.name, wall_and_cpu(one), wall_and_cpu(two),
            times(2 * one.wall_s / two.wall_s)]


def threads_table(run: Run) -> Table:
    return Table("Wall / CPU seconds when each mutator runs the whole workload", "<>>>",
                 ["", "one, on one core", "two", "throughput"],
                 list(map(threads_row, run.section(Section.THREADS))))


def pause_row(comparison: Comparison, result: Result) -> list[str]:
    names = [comparison.workload.name, result.contender.label]
    if result.failure is not None:
        return [*names, "", "", "", "", "failed"]
    log = result.typical_log
    return [*names, str(log.pause_count), f"{log.collector_s:.2f}",
            *(f"{1000 * seconds:.2f}" for seconds in (log.percentile_s(0.5), log.percentile_s(0.99),
                                                      log.longest_pause_s))]


def pause_table(run: Run) -> Table:
    return Table("Pauses, by each collector's own log", "<<>>>>>",
                 ["", "", "count", "total s", "median ms", "p99 ms", "longest ms"],
                 [pause_row(each, result)
                  for each in run.section(Section.PAUSES) for result in each.results])


def limit_cell(result: Result) -> str:
    return time_and_peak(result) if result.failure is None else failure_cell(result)


def limit_table(run: Run) -> Table:
    comparisons = run.section(Section.HEAP_LIMIT)
    limits = [result.contender.limit for each in comparisons[:1] for result in each.limited]
    return Table("Wall / CPU seconds (peak MiB) with max-heap at a multiple of the live data",
                 "<" + ">" * (len(limits) + 1), ["", *(f"{limit}×" for limit in limits), "none"],
                 [[each.workload.name, *map(limit_cell, [*each.limited, each.ours])]
                  for each in comparisons])


def ratio_table(comparisons: Sequence[Comparison], ours: int, rivals: Sequence[int]) -> Table:
    """One contender against each of some others, all given by their places in the results."""
    for each in comparisons:
        each.require_no_failure()
    heading = ["wall / CPU s (MiB)", comparisons[0].results[ours].contender.label]
    rows = [[f"{each.workload.name} {each.workload.size}", time_and_peak(each.results[ours])]
            for each in comparisons] + [["geometric mean", ""]]
    for rival in rivals:
        pairs = [(each.results[ours], each.results[rival]) for each in comparisons]
        speedups = [theirs.wall_s / mine.wall_s for mine, theirs in pairs]
        shares = [mine.peak_mib / theirs.peak_mib for mine, theirs in pairs]
        heading += [pairs[0][1].contender.label, "speed-up", "memory"]
        for row, figures, speedup, share in zip(
                rows, [*(time_and_peak(theirs) for _, theirs in pairs), ""],
                [*speedups, geometric_mean(speedups)], [*shares, geometric_mean(shares)]):
            row += [figures, times(speedup), f"{share:.0%}"]
    return Table("", "<" + ">" * (len(heading) - 1), heading, rows)
