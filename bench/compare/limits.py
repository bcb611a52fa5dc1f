"""Measure Thunkery under a tight limit, and at a tenth and ten times each workload's size."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median

from .arguments import add_choice, add_rounds, add_scale, exit_status, log, one_of, status_of
from .contender import Contender
from .lineup import limited, thunkery
from .machine import this_machine
from .results import Comparison, Result
from .rounds import run_rounds
from .tables import Table, failure_cell, times, wall_and_cpu
from .text_report import footer, markdown
from .workloads import BATCH, Workload, live_mib, scaled

TIGHT = 1.3
FACTORS = (0.1, 1, 10)
LARGE_MIB = 4096


@dataclass(frozen=True)
class Trial:
    workloads: Sequence[Workload]
    rounds: int
    scale: float
    finished: list[Comparison] = field(default_factory=list)

    def run(self, contender: Contender, workloads: Sequence[Workload]) -> list[Result]:
        comparisons = run_rounds([contender], workloads, self.rounds, log)
        self.finished.extend(comparisons)
        return [each.results[0] for each in comparisons]


def label(workload: Workload) -> str:
    return f"{workload.name} {workload.size}" + (" *" if workload.checksum is None else "")


def allowance_mib(live: float) -> float:
    return 3 * live + 32


def cost(result: Result) -> float:
    """Milliseconds in the collector for each GiB allocated."""
    return median(1000 * 1024 * each.collector_s / each.allocated_mib for each in result.logs)


def tight_row(workload: Workload, result: Result) -> list[str]:
    start = [label(workload), f"{live_mib(workload):.1f}"]
    if result.failure is not None:
        return [*start, "", "", "", failure_cell(result), ""]
    return [*start, f"{max(each.peak_live_mib for each in result.logs):.1f}",
            str(result.samples[0].heap_mib), f"{result.peak_mib:.1f}", wall_and_cpu(result),
            f"{result.collector_s:.2f}"]


def tight(trial: Trial) -> Table:
    workloads = [scaled(workload, trial.scale) for workload in trial.workloads]
    return Table(f"With max-heap at {TIGHT} times the peak live data", "<>>>>>>",
                 ["MiB", "live", "found live", "max-heap", "resident", "wall / CPU s", "GC s"],
                 list(map(tight_row, workloads, trial.run(limited(TIGHT), workloads))))


FOOTPRINT_HEADING = ["MiB", "live", "found live", "footprint", "allowance", "resident",
                     "wall / CPU s", "GC ms/GiB"]


def footprint_cells(name: str, live: float, result: Result) -> list[str]:
    footprint = max(each.peak_footprint_mib for each in result.logs)
    found = max(each.peak_live_mib for each in result.logs)
    sizes = (live, found, footprint, allowance_mib(live), result.peak_mib)
    return [name, *(f"{mib:.1f}" for mib in sizes), wall_and_cpu(result), f"{cost(result):.1f}"]


def size_row(workload: Workload, result: Result, usual: Result) -> list[str]:
    growth = cost(result) / cost(usual) if cost(usual) else None
    return [*footprint_cells(label(workload), live_mib(workload), result), times(growth)]


def sizes(trial: Trial) -> Table:
    workloads = [scaled(workload, factor * trial.scale)
                 for workload in trial.workloads for factor in FACTORS]
    results = trial.run(thunkery(), workloads)
    usual = results[FACTORS.index(1)::len(FACTORS)]
    return Table("At a tenth, one and ten times the size, with no options", "<>>>>>>>>",
                 [*FOOTPRINT_HEADING, "of usual"],
                 [size_row(workload, result, usual[index // len(FACTORS)])
                  for index, (workload, result) in enumerate(zip(workloads, results))])


def large(trial: Trial) -> Table:
    """The live data is replaced three times, which passes the allowance. It checks itself."""
    live, object_bytes, survival = max(1, round(LARGE_MIB * trial.scale)), 64, 0.5
    objects = round(3 * (live << 20) / object_bytes / survival)
    contender = thunkery(f"--live-mib={live}", f"--object-bytes={object_bytes}",
                         f"--survival={survival}")
    result, = trial.run(contender, [Workload("synthetic", objects, None, budget_mib=live)])
    cells = footprint_cells(f"synthetic {objects}", live, result)
    return Table(f"With {live} MiB live, and no options", "<>>>>>>>>",
                 [*FOOTPRINT_HEADING, "longest pause ms"],
                 [[*cells, f"{1000 * result.longest_pause_s:.0f}"]])


PARTS: dict[str, Callable[[Trial], Table]] = {part.__name__: part for part in (tight, sizes, large)}


def report(parts: Sequence[Callable[[Trial], Table]], trial: Trial) -> int:
    cells = []
    for part in parts:
        table = part(trial)
        print(markdown(table), end="\n\n", flush=True)
        cells += [cell for row in table.rows for cell in row]
    if any(cell.endswith("*") for cell in cells):
        print("* No checksum is recorded for this size.")
    print(footer(this_machine(), trial.rounds, trial.scale))
    return status_of(trial.finished)


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev bench limits", description=__doc__,
                                     epilog="The part `large` needs 13 GiB of memory.")
    add_choice(parser, "workload", {workload.name: workload for workload in BATCH})
    parser.add_argument("--part", type=one_of("part", PARTS), action="append", dest="parts",
                        metavar="PART", help=f"any of {', '.join(PARTS)}; repeat it (default: all)")
    add_rounds(parser, default=1)
    add_scale(parser)
    options = parser.parse_intermixed_args(argv)
    return exit_status(lambda: report(options.parts or list(PARTS.values()),
                                      Trial(options.workloads, options.rounds, options.scale)))
