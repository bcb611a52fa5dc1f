"""One run of one contender: checked, timed and weighed."""

import mmap
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .contender import HEAP, LOG, Contender
from .errors import BenchError
from .logs import Log
from .workloads import Suite, Workload

# Prefixes of the variables through which the caller's shell could retune a contender.
TUNING = ("THUNKERY_OPTIONS", "OCAMLRUNPARAM", "CAMLRUNPARAM", "GHCRTS", "JAVA_TOOL_OPTIONS",
          "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "GC_", "MIMALLOC_", "GOGC", "GOMEMLIMIT",
          "GOMAXPROCS", "GODEBUG", "GLIBC_TUNABLES", "LD_PRELOAD")


class RunFailed(Exception):
    """The contender crashed or gave a wrong answer."""


@dataclass(frozen=True)
class Stalls:
    """What a latency workload saw by reading the clock after every request."""

    worst_ms: float
    over_1_ms: int


@dataclass(frozen=True)
class Sample:
    wall_s: float
    cpu_s: float
    peak_mib: float
    heap_mib: int | None = None
    log: Log | None = None
    checksum: int | None = None
    stalls: Stalls | None = None


def warm_memory(mib: int) -> None:
    """Touches and frees memory, so that every contender starts with the same kind of free pages.

    A virtual machine gives idle pages back to its host, and the first touch of one then costs
    many times more. Without this, that cost falls on whoever follows a small or slow run.
    """
    with mmap.mmap(-1, mib << 20, flags=mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        memory[::mmap.PAGESIZE] = bytes(len(memory) // mmap.PAGESIZE)


def run_timed(command: Sequence[str], settings: Mapping[str, str], directory: Path | None = None,
              read_log: Callable[[str], Log] | None = None,
              ) -> tuple[Sample, subprocess.CompletedProcess[str]]:
    environment = {key: value for key, value in os.environ.items() if not key.startswith(TUNING)}
    # A process inherits its parent's peak RSS across exec, so the parent that calls wait4 has to
    # be tiny: GNU time, not this interpreter.
    with tempfile.TemporaryDirectory() as scratch:
        usage, log_file = Path(scratch, "usage"), Path(scratch, "log")
        command, settings = filled_in(command, settings, LOG, log_file)
        start = time.perf_counter()
        try:
            done = subprocess.run(["time", "-f", "%U %S %M", "-o", str(usage), *command],
                                  cwd=directory, env={**environment, **settings},
                                  stdin=subprocess.DEVNULL, capture_output=True, text=True,
                                  errors="replace")
        except FileNotFoundError as error:
            raise BenchError("GNU time is missing; it is Debian's package `time`") from error
        wall_s = time.perf_counter() - start
        *how_it_ended, figures = usage.read_text().splitlines()
        if done.returncode != 0:
            raise RunFailed(": ".join(how_it_ended + complaint(done))
                            or f"status {done.returncode}")
        try:
            log = read_log(log_file.read_text()) if read_log else None
        except (OSError, KeyError, ValueError) as error:
            raise RunFailed(f"its log cannot be read: {error}") from error
    user_s, system_s, peak_kib = map(float, figures.split())
    return Sample(wall_s, user_s + system_s, peak_kib / 1024, log=log), done


def filled_in(command: Sequence[str], settings: Mapping[str, str], blank: str, value: object,
              ) -> tuple[list[str], dict[str, str]]:
    return ([word.replace(blank, str(value)) for word in command],
            {key: text.replace(blank, str(value)) for key, text in settings.items()})


def complaint(done: subprocess.CompletedProcess[str]) -> list[str]:
    return done.stderr.strip().splitlines()[:1]


def stalls_in(output: str) -> Stalls:
    # Java writes the decimal separator of the user's locale.
    found = re.search(r"^worst (\d+[.,]\d+) ms, (\d+) over 1 ms$", output, re.MULTILINE)
    if found is None:
        raise RunFailed("it printed no stalls")
    return Stalls(float(found[1].replace(",", ".")), int(found[2]))


def measure(contender: Contender, workload: Workload, heap_mib: int | None = None) -> Sample:
    command, settings = filled_in(contender.command, contender.environment, HEAP, heap_mib)
    warm_memory(2 * workload.budget_mib)
    sample, done = run_timed(
        [*command, contender.workload_prefix + workload.name, str(workload.size)], settings,
        read_log=contender.read_log)
    answer = done.stdout.partition("\n")[0].strip()
    if not answer.isdecimal() or workload.checksum not in (None, int(answer)):
        raise RunFailed(": ".join([f"checksum {answer!r}, expected {workload.checksum}",
                                   *complaint(done)]))
    return replace(sample, heap_mib=heap_mib, checksum=int(answer),
                   stalls=stalls_in(done.stdout) if workload.suite is Suite.LATENCY else None)
