"""python3 -m bench.lazy"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from ..compare import build
from ..compare.cli import log, positive
from ..compare.contender import Contender, Role
from ..compare.errors import BenchError
from ..compare.machine import this_machine
from ..compare.results import Comparison
from ..compare.rounds import run_rounds
from ..compare.text_report import footer, table, times
from ..compare.workloads import Workload
from .answers import ANSWERS

SIZES = {"primes": 200_000, "hamming": 1_500_000, "queens": 11, "e": 50_000, "leak": 20_000_000,
         "ring": 10_000}
# No program has a budget. This only says how much memory is warmed before each run.
WARMED_MIB = 64


def ours(names: Sequence[str]) -> Contender:
    directory = build.OUTPUT / "lazy"
    directory.mkdir(parents=True, exist_ok=True)
    for name in names:
        log(f"Building {name}.lazy")
        build.output_of([str(build.cmake_program("thunkery-lazy")), "build",
                         str(build.ROOT / f"examples/lazy/programs/{name}.lazy"),
                         str(directory / name)])
    # A contender is one command that takes NAME SIZE. The shell's start-up counts against us.
    return Contender("thunkery-lazy", Role.OURS, ("sh", "-c", 'exec "$0/$1" "$2"', str(directory)))


def ghc(*flags: str) -> Contender:
    built = build.compile_if_stale(
        Path(__file__).with_name("Programs.hs"), ["ghc", *flags, "Programs.hs", "-o", "programs"],
        build.version_of("ghc", "--numeric-version"),
        build.OUTPUT / f"lazy-hs{''.join(flags)}/programs")
    return Contender(f"GHC {built.version} {' '.join(flags)}", Role.PEER, (str(built.path),))


def speedups(comparison: Comparison) -> list[float]:
    comparison.require_no_failure()
    return [peer.wall_s / comparison.ours.wall_s for peer in comparison.results[1:]]


def report(comparisons: Sequence[Comparison]) -> str:
    names = [result.contender.name for result in comparisons[0].results]
    ratios = [speedups(each) for each in comparisons]
    rows = [["s (MiB)", *names, *(f"speed-up over {name.split()[-1]}" for name in names[1:])]]
    rows += [[f"{each.workload.name} {each.workload.size}",
              *(f"{result.wall_s:.2f} ({result.peak_mib:.0f})" for result in each.results),
              *map(times, its_ratios)] for each, its_ratios in zip(comparisons, ratios)]
    rows += [["geometric mean", *[""] * len(names),
              *(times(geometric_mean(column)) for column in zip(*ratios))]]
    return table("<" + ">" * (len(rows[0]) - 1), rows)


def program(name: str) -> str:
    if name not in SIZES:
        raise argparse.ArgumentTypeError(
            f"unknown program {name!r}; choose from {', '.join(SIZES)}")
    return name


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.lazy",
                                     description="Compare thunkery-lazy with GHC, run for run.")
    parser.add_argument("programs", nargs="*", type=program, default=list(SIZES),
                        metavar="PROGRAM", help=f"any of {', '.join(SIZES)} (default: all)")
    parser.add_argument("--rounds", type=positive, default=3, metavar="N",
                        help="runs of each contender on each program (default: %(default)s)")
    options = parser.parse_intermixed_args()
    sys.set_int_max_str_digits(0)  # The digits of e are one integer.
    workloads = [Workload(name, SIZES[name], ANSWERS[name](SIZES[name]), WARMED_MIB // 2)
                 for name in options.programs]
    try:
        contenders = [ours(options.programs), ghc("-O0"), ghc("-O2")]
        print(report(run_rounds(contenders, workloads, options.rounds, log)))
    except BenchError as error:
        log(f"error: {error}")
        return 1
    print(f"\n{footer(this_machine(), options.rounds)}")
    return 0


sys.exit(main())
