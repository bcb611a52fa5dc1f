"""One way of using Thunkery against one rival: `./dev bench duel`."""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

from . import build
from .cli import log, positive
from .contender import Contender, Role
from .errors import BenchError
from .lineup import boehm, thunkery
from .results import Comparison
from .rounds import run_rounds
from .text_report import table, times
from .workloads import WORKLOADS, Workload

BY_NAME = {workload.name: workload for workload in WORKLOADS}
COLLECTOR_BOUND = [workload for workload in WORKLOADS if workload.collector_bound]
IN_C = [BY_NAME["trees"], BY_NAME["map"]]
VERIFIED = [replace(BY_NAME["trees"], size=16, checksum=581877462),
            replace(BY_NAME["map"], size=200_000, checksum=835344892),
            replace(BY_NAME["queue"], size=700_000, checksum=160234210)]


@dataclass(frozen=True)
class Duel:
    workloads: Sequence[Workload]
    ours: Sequence[Contender]
    rival: Contender


def as_rival(name: str) -> Contender:
    return replace(thunkery(), name=name, role=Role.PEER)


def compact() -> Duel:
    return Duel(COLLECTOR_BOUND, [replace(thunkery("thunkery-bench-compact"), name="compact")],
                as_rival("native words"))


def c() -> Duel:
    return Duel(IN_C, [replace(thunkery(), name="C", workload_prefix="c-")], as_rival("C++"))


def conservative() -> Duel:
    return Duel(IN_C, [replace(thunkery(), name="conservative", workload_prefix="conservative-")],
                boehm())


def verify() -> Duel:
    ghc = build.ghc(debug=True)
    return Duel(VERIFIED,
                [replace(thunkery(), name=options, environment={"THUNKERY_OPTIONS": options})
                 for options in ("verify", "verify,nursery=1M")],
                Contender(f"GHC {ghc.version} -DS", Role.PEER,
                          (str(ghc.path), "+RTS", "-DS", "-RTS")))


DUELS: dict[str, Callable[[], Duel]] = {
    duel.__name__: duel for duel in (compact, c, conservative, verify)}


def verdict(comparisons: Sequence[Comparison], index: int) -> str:
    """The contender at `index` against the last one."""
    for each in comparisons:
        each.require_no_failure()
    pairs = [(each.results[index], each.results[-1]) for each in comparisons]
    speedups = [rival.wall_s / ours.wall_s for ours, rival in pairs]
    shares = [ours.peak_mib / rival.peak_mib for ours, rival in pairs]
    rows = [["s (MiB)", *(result.contender.name for result in pairs[0]), "speed-up", "memory"]]
    rows += [[f"{each.workload.name} {each.workload.size}",
              *(f"{result.wall_s:.2f} ({result.peak_mib:.0f})" for result in pair),
              times(speedup), f"{share:.0%}"]
             for each, pair, speedup, share in zip(comparisons, pairs, speedups, shares)]
    rows += [["geometric mean", "", "", times(geometric_mean(speedups)),
              f"{geometric_mean(shares):.0%}"]]
    return table("<>>>>", rows)


def fight(duel: Duel, rounds: int) -> str:
    comparisons = run_rounds([*duel.ours, duel.rival], duel.workloads, rounds, log)
    return "\n\n".join(verdict(comparisons, index) for index in range(len(duel.ours)))


def named(name: str) -> Callable[[], Duel]:
    if name.lower() not in DUELS:
        raise argparse.ArgumentTypeError(f"unknown duel {name!r}; choose from {', '.join(DUELS)}")
    return DUELS[name.lower()]


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev bench duel", description=__doc__)
    parser.add_argument("duels", nargs="*", type=named, default=DUELS.values(), metavar="DUEL",
                        help=f"any of {', '.join(DUELS)} (default: all)")
    parser.add_argument("--rounds", type=positive, default=3, metavar="N",
                        help="runs of each side on each workload (default: %(default)s)")
    options = parser.parse_intermixed_args(argv)
    try:
        for duel in options.duels:
            print(fight(duel(), options.rounds), end="\n\n", flush=True)
    except BenchError as error:
        log(f"error: {error}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
