"""Who competes on each workload, and in which sections. docs/benchmarks.md lists them."""

import math
import os
from collections.abc import Callable, Iterator, Set
from dataclasses import replace

from . import build, logs, peers
from .contender import HEAP, LOG, Contender, Role
from .sections import Section
from .settings import G1, HALF_YOUNG, SETTINGS
from .workloads import Suite, Workload, live_mib

LIMITS = (1.4, 2, 3)
LEAST_MAX_HEAP_MIB = 4
THUNKERY_LOG = f"stats-json={LOG}"


def thunkery(*flags: str, program: str = "thunkery-bench") -> Contender:
    return Contender("Thunkery", Role.OURS, (str(build.cmake_program(program)), *flags),
                     {"THUNKERY_OPTIONS": THUNKERY_LOG}, read_log=logs.thunkery)


def with_options(options: str) -> Contender:
    return replace(thunkery(f"--options={options}"), name=f"Thunkery, {options}")


def compact() -> Contender:
    return replace(thunkery(program="thunkery-bench-compact"), name="Thunkery, compact")


def two_mutators() -> Contender:
    return replace(thunkery("--threads=2"), name="Thunkery, two mutators", mutators=2)


def idle_loop() -> Contender:
    return Contender("Idle loop", Role.IDLE, thunkery().command)


def limited(limit: float) -> Contender:
    def heap_mib(workload: Workload) -> int:
        return max(LEAST_MAX_HEAP_MIB, math.ceil(limit * live_mib(workload)))

    return replace(with_options(f"max-heap={HEAP}M"), name=f"Thunkery, {limit}× live",
                   role=Role.LIMITED, first_heap_mib=heap_mib, limit=limit)


def pinned(contender: Contender) -> Contender:
    core = str(max(os.sched_getaffinity(0)))
    return replace(contender, name=f"{contender.name}, one core",
                   command=("taskset", "-c", core, *contender.command))


def sequential_peers(workload: Workload) -> list[Contender]:
    settings, suite = SETTINGS[workload.name], workload.suite
    return [*(peers.ocaml(suite, setting) for setting in settings.ocaml),
            *(peers.ghc(suite, setting) for setting in settings.ghc)]


def java(workload: Workload) -> list[Contender]:
    return [peers.java(workload.suite, setting, heap_mib)
            for setting, heap_mib in SETTINGS[workload.name].java.items()]


def in_cpp(workload: Workload, contender: Contender) -> list[Contender]:
    """The C++ peers have no version of `sieve`."""
    return [] if workload.name == "sieve" else [contender]


def parallel_peers(workload: Workload) -> list[Contender]:
    # Boehm has only one setting, so that setting also gives its stalls.
    boehm = replace(peers.boehm(), for_stalls=workload.suite is Suite.LATENCY)
    return [*java(workload), *in_cpp(workload, boehm)]


def low_stall_peers(workload: Workload) -> list[Contender]:
    if workload.suite is not Suite.LATENCY:
        return []
    suite = workload.suite
    return [replace(contender, for_stalls=True) for contender in (
        peers.ocaml(suite), peers.ghc(suite, "--nonmoving-gc", built_with=("-threaded",)),
        peers.java(suite, "ZGC", SETTINGS[workload.name].zgc_heap_mib),
        peers.go("GOGC=100"), peers.go("GOGC=off"))]


def manual_freeing(workload: Workload) -> list[Contender]:
    return in_cpp(workload, peers.mimalloc()) if workload.suite is Suite.REFERENCE else []


def pinned_peers(workload: Workload) -> list[Contender]:
    serial = peers.java(workload.suite, "Serial NewRatio=1", SETTINGS[workload.name].java[G1])
    # Boehm counts the machine's cores, whatever it is pinned to.
    return list(map(pinned, [*java(workload), serial, peers.boehm({"GC_NPROCS": "1"})]))


def logging_peers(workload: Workload) -> list[Contender]:
    """Logging takes time, so these runs are in no comparison of speed."""
    suite = workload.suite
    return [replace(contender, read_log=read_log, runs_once=True) for contender, read_log in (
        (replace(peers.ghc(suite, f"-S{LOG}"), setting=""), logs.ghc),
        (peers.java(suite, HALF_YOUNG, SETTINGS[workload.name].java[HALF_YOUNG],
                    f"-Xlog:gc:file={LOG}::filecount=0"), logs.java),
        (peers.boehm({"GC_PRINT_STATS": "1", "GC_LOG_FILE": LOG}), logs.boehm))]


MAIN = {Section.NATIVE, Section.STALLS, Section.HELD_OUT}

# Each group of contenders follows the sections that use it. A section's first Thunkery is the one
# whose speed-ups are reported. To show Thunkery at another setting too, add a later group such as
# ({Section.STALLS}, lambda _: [with_options("workers=1")]).
GROUPS: list[tuple[set[Section], Callable[[Workload], list[Contender]]]] = [
    (MAIN | {Section.PAUSES, Section.HEAP_LIMIT}, lambda _: [thunkery()]),
    ({Section.STALLS}, lambda _: [idle_loop()]),
    ({Section.COMPACT}, lambda _: [compact()]),
    ({Section.ONE_CORE, Section.THREADS}, lambda _: [pinned(thunkery())]),
    ({Section.THREADS}, lambda _: [two_mutators()]),
    # OCaml and GHC run on one thread, so their times serve for one core too.
    (MAIN | {Section.COMPACT, Section.ONE_CORE}, sequential_peers),
    (MAIN | {Section.COMPACT}, parallel_peers),
    (MAIN | {Section.COMPACT}, low_stall_peers),
    ({Section.NATIVE}, manual_freeing),
    ({Section.ONE_CORE}, pinned_peers),
    ({Section.PAUSES}, logging_peers),
    ({Section.HEAP_LIMIT}, lambda _: [replace(limited(limit), runs_once=True) for limit in LIMITS]),
]


def lineup(sections: Set[Section], workload: Workload) -> Iterator[Contender]:
    """Builds whatever these sections need for the workload and is stale."""
    for served, contenders in GROUPS:
        if wanted := frozenset(served & sections):
            yield from (replace(contender, sections=wanted) for contender in contenders(workload))
