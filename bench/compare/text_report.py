"""The comparison as tables for a terminal."""

from collections.abc import Sequence

from .contender import Role
from .machine import Machine
from .results import Comparison, Result, mean_speedups


def table(alignments: str, rows: Sequence[Sequence[str]]) -> str:
    """`alignments` has a < or a > for each column."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(
        "".join(f"  {cell:{alignment}{width}}"
                for cell, alignment, width in zip(row, alignments, widths, strict=True)).rstrip()
        for row in rows)


def times(ratio: float | None) -> str:
    return "n/a" if ratio is None else f"{ratio:.2f}x"


def result_row(comparison: Comparison, result: Result) -> list[str]:
    if result.failure is not None:
        return [result.contender.name, "", "", "", "", f"FAILED: {result.failure}"]
    heap_mib = result.samples[-1].heap_mib
    notes = {
        "best peer": result is comparison.best_peer,
        "manual freeing": result.contender.role is Role.BASELINE,
        "OVER BUDGET": not comparison.within_budget(result),
        f"heap {heap_mib} MiB": heap_mib is not None,
    }
    return [result.contender.name, f"{result.wall_s:.2f}", f"{result.cpu_s:.2f}",
            f"{result.peak_mib:.1f}", times(comparison.speedup_over(result)),
            ", ".join(note for note, applies in notes.items() if applies)]


def workload_section(comparison: Comparison) -> str:
    workload = comparison.workload
    rows = [["", "wall s", "CPU s", "peak MiB", "wall / Thunkery", ""],
            *(result_row(comparison, result) for result in comparison.results)]
    return (f"{workload.name} {workload.size}, budget {workload.budget_mib} MiB\n"
            + table("<>>>><", rows))


def summary_row(comparison: Comparison) -> list[str]:
    ours, best = comparison.ours, comparison.best_peer
    return [comparison.workload.name, best.contender.name if best else "none within budget",
            times(comparison.speedup_over(best)), f"{ours.peak_mib:.1f}",
            str(comparison.workload.budget_mib),
            "kept" if comparison.within_budget(ours) else "OVER BUDGET"]


def summary_section(comparisons: Sequence[Comparison]) -> str:
    rows = [["", "best peer", "speed-up", "peak MiB", "budget", ""], *map(summary_row, comparisons)]
    return "Thunkery against the fastest collector within each budget\n" + table("<<>>><", rows)


def means_section(comparisons: Sequence[Comparison]) -> str:
    names = [each.workload.name for each in comparisons if each.workload.collector_bound]
    if not names:
        return ""
    rows = [[f"over {rival}", times(mean)] for rival, mean in mean_speedups(comparisons).items()]
    return (f"Geometric mean speed-up on the collector-bound workloads ({', '.join(names)})\n"
            + table("<>", rows))


def footer(machine: Machine, rounds: int) -> str:
    return (f"CPU: {machine.cpu}. Cores: {machine.cores}. "
            f"Rounds: {rounds} (median times, highest peaks).")


def text_report(comparisons: Sequence[Comparison], machine: Machine, rounds: int) -> str:
    sections = [*map(workload_section, comparisons), summary_section(comparisons),
                means_section(comparisons), footer(machine, rounds)]
    return "\n\n".join(filter(None, sections))
