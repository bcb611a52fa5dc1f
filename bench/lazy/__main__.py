"""./dev bench lazy"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ..compare import build
from ..compare.arguments import add_choice, add_rounds, exit_status, log
from ..compare.commands import output_of, version_of
from ..compare.contender import Contender, Role
from ..compare.machine import this_machine
from ..compare.rounds import run_rounds
from ..compare.tables import ratio_table
from ..compare.text_report import footer, markdown
from ..compare.toolchains import ROOT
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
        output_of([str(build.cmake_program("thunkery-lazy")), "build",
                   str(ROOT / f"examples/lazy/programs/{name}.lazy"), str(directory / name)])
    # A contender is one command that takes NAME SIZE. The shell's start-up counts against us.
    return Contender("thunkery-lazy", Role.OURS, ("sh", "-c", 'exec "$0/$1" "$2"', str(directory)))


def ghc(*flags: str) -> Contender:
    built = build.compile_if_stale(
        Path(__file__).with_name("Programs.hs"), ["ghc", *flags, "Programs.hs", "-o", "programs"],
        version_of("ghc", "--numeric-version"),
        build.OUTPUT / f"lazy-hs{''.join(flags)}/programs")
    return Contender(f"GHC {built.version} {' '.join(flags)}", Role.PEER, (str(built.path),))


def compare(names: Sequence[str], rounds: int) -> None:
    sys.set_int_max_str_digits(0)  # The digits of e are one integer.
    workloads = [Workload(name, SIZES[name], ANSWERS[name](SIZES[name]), WARMED_MIB // 2)
                 for name in names]
    comparisons = run_rounds([ours(names), ghc("-O0"), ghc("-O2")], workloads, rounds, log)
    print(markdown(ratio_table(comparisons, 0, [1, 2])), end="\n\n")
    print(footer(this_machine(), rounds))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench lazy",
                                     description="Compare thunkery-lazy with GHC, run for run.")
    add_choice(parser, "program", {name: name for name in SIZES})
    add_rounds(parser)
    options = parser.parse_intermixed_args()
    return exit_status(lambda: compare(options.programs, options.rounds))


sys.exit(main())
