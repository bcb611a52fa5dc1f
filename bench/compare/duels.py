"""One way of using Thunkery against one rival: `./dev bench duel`."""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from . import lineup, peers
from .arguments import add_choice, add_rounds, exit_status, log
from .contender import Contender, Role
from .lineup import thunkery, with_options
from .machine import this_machine
from .rounds import run_rounds
from .tables import ratio_table
from .text_report import footer, markdown
from .workloads import COLLECTOR_BOUND, Suite, Workload, resized

BY_NAME = {workload.name: workload for workload in COLLECTOR_BOUND}
IN_C = [BY_NAME["trees"], BY_NAME["map"]]
VERIFIED = [resized(BY_NAME["trees"], 16), resized(BY_NAME["map"], 200_000),
            resized(BY_NAME["queue"], 700_000)]


@dataclass(frozen=True)
class Duel:
    workloads: Sequence[Workload]
    ours: Sequence[Contender]
    rival: Contender


def as_rival(name: str) -> Contender:
    return replace(thunkery(), name=name, role=Role.PEER)


def compact() -> Duel:
    return Duel(COLLECTOR_BOUND, [lineup.compact()], as_rival("native words"))


def c() -> Duel:
    return Duel(IN_C, [replace(thunkery(), name="C", workload_prefix="c-")], as_rival("C++"))


def conservative() -> Duel:
    return Duel(IN_C, [replace(thunkery(), name="conservative", workload_prefix="conservative-")],
                peers.boehm())


def verify() -> Duel:
    return Duel(VERIFIED,
                [with_options("verify"), with_options("verify,nursery=1M")],
                peers.ghc(Suite.REFERENCE, "-DS", built_with=("-debug",)))


DUELS: dict[str, Callable[[], Duel]] = {
    duel.__name__: duel for duel in (compact, c, conservative, verify)}


def fight(duels: Sequence[Callable[[], Duel]], rounds: int) -> None:
    for duel in (make() for make in duels):
        comparisons = run_rounds([*duel.ours, duel.rival], duel.workloads, rounds, log)
        for index in range(len(duel.ours)):
            print(markdown(ratio_table(comparisons, index, [-1])), end="\n\n", flush=True)
    print(footer(this_machine(), rounds))


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev bench duel", description=__doc__)
    add_choice(parser, "duel", DUELS)
    add_rounds(parser)
    options = parser.parse_intermixed_args(argv)
    return exit_status(lambda: fight(options.duels, options.rounds))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
