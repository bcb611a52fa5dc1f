"""Measure Thunkery under a tight limit, and at a tenth and ten times each workload's size."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from .arguments import add_choice, add_rounds, add_scale, exit_status, log, one_of
from .contender import Contender
from .lineup import limited, thunkery
from .machine import this_machine
from .results import Result
from .rounds import run_rounds
from .tables import Table, times
from .text_report import footer, titled
from .workloads import COLLECTOR_BOUND, Workload, live_mib, scaled

TIGHT = 1.3
SLACK_MIB = 8
FACTORS = (0.1, 1, 10)
MOST_COST_GROWTH = 1.5
LARGE_MIB = 4096
MISSED = "MISSED"


@dataclass(frozen=True)
class Trial:
    workloads: Sequence[Workload]
    rounds: int
    scale: float

    def run(self, contender: Contender, workloads: Sequence[Workload]) -> list[Result]:
        return [each.results[0] for each in run_rounds([contender], workloads, self.rounds, log)]


def verdict(*promises: bool) -> str:
    return "kept" if all(promises) else MISSED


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
        return [*start, *[""] * 6, f"{MISSED}: {result.failure}"]
    limit = result.samples[0].heap_mib or 0
    return [*start, f"{max(each.peak_live_mib for each in result.logs):.1f}", str(limit),
            f"{result.peak_mib:.1f}", str(limit + SLACK_MIB), f"{result.wall_s:.2f}",
            f"{result.collector_s:.2f}", verdict(result.peak_mib <= limit + SLACK_MIB)]


def tight(trial: Trial) -> Table:
    workloads = [scaled(workload, trial.scale) for workload in trial.workloads]
    return Table(f"With max-heap at {TIGHT} times the peak live data", "<>>>>>>><",
                 ["MiB", "live", "found live", "max-heap", "resident", "allowed", "wall s", "GC s",
                  ""],
                 list(map(tight_row, workloads, trial.run(limited(TIGHT), workloads))))


FOOTPRINT_HEADING = ["MiB", "live", "found live", "footprint", "allowed", "resident", "wall s",
                     "GC ms/GiB"]


def footprint_cells(name: str, live: float, result: Result) -> tuple[list[str], bool]:
    """And whether the footprint keeps the rule."""
    footprint = max(each.peak_footprint_mib for each in result.logs)
    found = max(each.peak_live_mib for each in result.logs)
    sizes = (live, found, footprint, allowance_mib(live), result.peak_mib)
    return ([name, *(f"{mib:.1f}" for mib in sizes), f"{result.wall_s:.2f}", f"{cost(result):.1f}"],
            footprint <= allowance_mib(live))


def size_row(workload: Workload, result: Result, usual: Result) -> list[str]:
    cells, keeps_the_rule = footprint_cells(label(workload), live_mib(workload), result)
    growth = cost(result) / cost(usual) if cost(usual) else None
    return [*cells, times(growth), verdict(keeps_the_rule),
            verdict(growth is None or growth <= MOST_COST_GROWTH)]


def sizes(trial: Trial) -> Table:
    workloads = [scaled(workload, factor * trial.scale)
                 for workload in trial.workloads for factor in FACTORS]
    results = trial.run(thunkery(), workloads)
    usual = results[FACTORS.index(1)::len(FACTORS)]
    return Table("At a tenth, one and ten times the size, with no options", "<>>>>>>>><<",
                 [*FOOTPRINT_HEADING, "of usual", "footprint", f"cost <= {MOST_COST_GROWTH}x"],
                 [size_row(workload, result, usual[index // len(FACTORS)])
                  for index, (workload, result) in enumerate(zip(workloads, results))])


def large(trial: Trial) -> Table:
    """The live data is replaced three times, which passes the allowance. It checks itself."""
    live, object_bytes, survival = max(1, round(LARGE_MIB * trial.scale)), 64, 0.5
    objects = round(3 * (live << 20) / object_bytes / survival)
    contender = thunkery(f"--live-mib={live}", f"--object-bytes={object_bytes}",
                         f"--survival={survival}")
    result, = trial.run(contender, [Workload("synthetic", objects, None, budget_mib=live)])
    cells, keeps_the_rule = footprint_cells(f"synthetic {objects}", live, result)
    return Table(f"With {live} MiB live, and no options", "<>>>>>>>><",
                 [*FOOTPRINT_HEADING, "longest pause ms", "footprint"],
                 [[*cells, f"{1000 * result.longest_pause_s:.0f}", verdict(keeps_the_rule)]])


PARTS: dict[str, Callable[[Trial], Table]] = {part.__name__: part for part in (tight, sizes, large)}


def report(parts: Sequence[Callable[[Trial], Table]], trial: Trial) -> int:
    cells = []
    for part in parts:
        table = part(trial)
        print(titled(table), end="\n\n", flush=True)
        cells += [cell for row in table.rows for cell in row]
    if any(cell.endswith("*") for cell in cells):
        print("* No checksum is recorded for this size.")
    print(footer(this_machine(), trial.rounds, trial.scale))
    return 1 if any(cell.startswith(MISSED) for cell in cells) else 0


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev bench limits", description=__doc__,
                                     epilog="The part `large` needs 13 GiB of memory.")
    add_choice(parser, "workload", {workload.name: workload for workload in COLLECTOR_BOUND})
    parser.add_argument("--part", type=one_of("part", PARTS), action="append", dest="parts",
                        metavar="PART", help=f"any of {', '.join(PARTS)}; repeat it (default: all)")
    add_rounds(parser, default=1)
    add_scale(parser)
    options = parser.parse_intermixed_args(argv)
    return exit_status(lambda: report(options.parts or list(PARTS.values()),
                                      Trial(options.workloads, options.rounds, options.scale)))
