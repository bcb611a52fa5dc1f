"""What the benchmarks' command lines have in common."""

import argparse
import math
import signal
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from .errors import BenchError
from .results import Comparison

T = TypeVar("T")


def log(message: str) -> None:
    print(message, file=sys.stderr)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def fraction(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value <= 1:
        raise argparse.ArgumentTypeError(f"expected a number above 0 and at most 1, not {text!r}")
    return value


def one_of(kind: str, choices: Mapping[str, T]) -> Callable[[str], T]:
    def named(name: str) -> T:
        if name.lower() not in choices:
            raise argparse.ArgumentTypeError(
                f"unknown {kind} {name!r}; choose from {', '.join(choices)}")
        return choices[name.lower()]

    return named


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


def add_choice(parser: argparse.ArgumentParser, kind: str, choices: Mapping[str, object]) -> None:
    """Positional arguments, under the plural of `kind`."""
    parser.add_argument(f"{kind}s", nargs="*", type=one_of(kind, choices), metavar=kind.upper(),
                        default=list(choices.values()),
                        help=f"any of {', '.join(choices)} (default: all)")


def add_rounds(parser: argparse.ArgumentParser, default: int = 3) -> None:
    parser.add_argument("--rounds", type=positive, default=default, metavar="N",
                        help="runs of each contender on each job (default: %(default)s)")


def add_scale(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scale", type=fraction, default=1, metavar="FRACTION",
                        help="shrink the workloads, for a trial whose figures mean little")


def status_of(comparisons: Iterable[Comparison]) -> int:
    """Names each crash and wrong answer, and returns 1 if there was any. No figure is a failure."""
    failures = [f"error: {result.contender.label} failed on {comparison.workload.name}"
                for comparison in comparisons for result in comparison.results if result.is_broken]
    for failure in failures:
        log(failure)
    return 1 if failures else 0


def exit_status(command: Callable[[], int | None]) -> int:
    try:
        return command() or 0
    except (BenchError, OSError) as error:
        log(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
