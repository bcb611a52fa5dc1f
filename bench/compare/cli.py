"""The command line."""

import argparse
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from .contender import Contender
from .errors import BenchError
from .json_report import json_report
from .machine import this_machine
from .rounds import run_rounds
from .text_report import text_report
from .workloads import Workload


def log(message: str) -> None:
    print(message, file=sys.stderr)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def writable(text: str) -> Path:
    """Fails before the minutes of measuring, and spares an earlier report until they are over."""
    path = Path(text)
    try:
        is_new = not path.exists()
        path.open("a").close()
        if is_new:
            path.resolve().unlink()
    except OSError as error:
        raise argparse.ArgumentTypeError(f"cannot write {text}: {error.strerror}") from error
    return path


def parse(argv: Sequence[str], workloads: Sequence[Workload]) -> argparse.Namespace:
    by_name = {workload.name: workload for workload in workloads}
    names = ", ".join(by_name)

    def named(name: str) -> Workload:
        if name not in by_name:
            raise argparse.ArgumentTypeError(f"unknown workload {name!r}; choose from {names}")
        return by_name[name]

    parser = argparse.ArgumentParser(
        prog="./dev bench", description="Compare Thunkery with its peers, run for run.")
    parser.add_argument("workloads", nargs="*", type=named, default=workloads, metavar="WORKLOAD",
                        help=f"any of {names} (default: all)")
    parser.add_argument("--rounds", type=positive, default=3, metavar="N",
                        help="runs of each contender on each workload (default: %(default)s)")
    parser.add_argument("--json", type=writable, metavar="FILE",
                        help="also write the results, with every sample, to FILE")
    return parser.parse_intermixed_args(argv)


def main(argv: Sequence[str], workloads: Sequence[Workload],
         lineup: Callable[[], Sequence[Contender]]) -> int:
    options = parse(argv, workloads)
    chosen = list(dict.fromkeys(options.workloads))
    try:
        machine = this_machine()
        comparisons = run_rounds(lineup(), chosen, options.rounds, log)
        print(text_report(comparisons, machine, options.rounds), flush=True)
        if options.json:
            options.json.write_text(json_report(comparisons, machine, options.rounds) + "\n")
    except (BenchError, OSError) as error:
        log(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    failures = [f"error: {result.contender.name} failed on {comparison.workload.name}"
                for comparison in comparisons for result in comparison.results if result.failure]
    for failure in failures:
        log(failure)
    return 1 if failures else 0
