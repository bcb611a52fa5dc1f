"""Who competes, and at which settings. docs/benchmarks.md lists them."""

import math
import os
from collections.abc import Callable, Iterator, Set
from dataclasses import replace

from . import build, logs
from .contender import HEAP, LOG, Contender, Role
from .sections import Section
from .workloads import Workload, live_mib

LAZY = frozenset({"sieve"})
LIMITS = (1.3, 1.6, 2, 2.5, 3)
LEAST_MAX_HEAP_MIB = 4
THUNKERY_LOG = f"stats-json={LOG}"


def java_heap_mib(workload: Workload) -> int:
    return workload.budget_mib - 48


def boehm_heap_mib(workload: Workload) -> int:
    # Block headers and mark bytes take the last tenth. Where nothing survives, a heap that stays
    # in cache is faster than one that fills the budget.
    return workload.budget_mib * 9 // 10 - 2 if workload.collector_bound else 4


def thunkery(*flags: str, program: str = "thunkery-bench") -> Contender:
    return Contender("Thunkery", Role.OURS, (str(build.cmake_program(program)), *flags),
                     {"THUNKERY_OPTIONS": THUNKERY_LOG}, read_log=logs.thunkery)


def compact() -> Contender:
    return replace(thunkery(program="thunkery-bench-compact"), name="Thunkery, compact")


def limited(limit: float) -> Contender:
    def heap_mib(workload: Workload) -> int:
        return max(LEAST_MAX_HEAP_MIB, math.ceil(limit * live_mib(workload)))

    return replace(thunkery(f"--options=max-heap={HEAP}M"), name=f"Thunkery, {limit}x live",
                   role=Role.LIMITED, first_heap_mib=heap_mib, limit=limit)


def ocaml(built: build.Built) -> list[Contender]:
    # OCaml 4 recurses on the system stack. This gives it the 1 GiB that OCaml 5 allows itself.
    system_stack = ("prlimit", f"--stack={1 << 30}:") if built.version.startswith("4.") else ()
    name, command = f"OCaml {built.version}", (*system_stack, str(built.path))
    return [Contender(name, Role.PEER, command, headline=True),
            Contender(f"{name} s=4M", Role.PEER, command, {"OCAMLRUNPARAM": "s=4M"})]


def ghc(built: build.Built, *flags: str) -> Contender:
    return Contender(" ".join(("GHC", built.version, *flags)), Role.PEER,
                     (str(built.path), "+RTS", *flags, "-RTS"), headline=not flags)


def java(*flags: str) -> Contender:
    built = build.java()
    return Contender(f"Java {built.version} Parallel", Role.PEER,
                     ("java", "-XX:+UseParallelGC", "-XX:+UseTransparentHugePages", f"-Xms{HEAP}m",
                      f"-Xmx{HEAP}m", *flags, "-cp", str(built.path.parent), "Workloads"),
                     first_heap_mib=java_heap_mib)


def boehm(**environment: str) -> Contender:
    peer = build.cmake_peer("peer-boehm")
    return Contender(f"Boehm {peer.version}", Role.PEER, (str(peer.path),),
                     {"GC_INITIAL_HEAP_SIZE": f"{HEAP}M", **environment}, boehm_heap_mib,
                     lacks=LAZY)


def mimalloc() -> Contender:
    peer = build.cmake_peer("peer-mimalloc")
    return Contender(f"mimalloc {peer.version}", Role.BASELINE, (str(peer.path),), lacks=LAZY)


def functional(ml: build.Built, haskell: build.Built) -> list[Contender]:
    return [*ocaml(ml), ghc(haskell), ghc(haskell, "-A32m")]


def pinned(contender: Contender) -> Contender:
    core = str(max(os.sched_getaffinity(0)))
    return replace(contender, name=f"{contender.name}, one core",
                   command=("taskset", "-c", core, *contender.command))


def logging_peers() -> list[Contender]:
    """Logging takes time, so these runs are in no comparison of speed."""
    haskell = build.ghc()
    return [
        replace(ghc(haskell, f"-S{LOG}"), name=f"GHC {haskell.version}", headline=True,
                read_log=logs.ghc),
        replace(java(f"-Xlog:gc:file={LOG}::filecount=0"), read_log=logs.java, runs_once=True),
        replace(boehm(GC_PRINT_STATS="1", GC_LOG_FILE=LOG), read_log=logs.boehm, runs_once=True),
    ]


# Each group of contenders, after the sections that use it. OCaml and GHC run on one thread, so
# their times serve for one core too. Boehm counts the machine's cores, whatever it is pinned to.
GROUPS: list[tuple[set[Section], Callable[[], list[Contender]]]] = [
    ({Section.NATIVE, Section.PAUSES, Section.HEAP_LIMIT, Section.HELD_OUT}, lambda: [thunkery()]),
    ({Section.COMPACT}, lambda: [compact()]),
    ({Section.ONE_CORE, Section.THREADS}, lambda: [pinned(thunkery())]),
    ({Section.THREADS},
     lambda: [replace(thunkery("--threads=2"), name="Thunkery, two mutators", mutators=2)]),
    ({Section.NATIVE, Section.COMPACT, Section.ONE_CORE},
     lambda: functional(build.ocaml(), build.ghc())),
    ({Section.NATIVE, Section.COMPACT}, lambda: [java(), boehm()]),
    ({Section.NATIVE}, lambda: [mimalloc()]),
    ({Section.ONE_CORE}, lambda: [pinned(java()), pinned(boehm(GC_NPROCS="1"))]),
    ({Section.PAUSES}, logging_peers),
    ({Section.HEAP_LIMIT}, lambda: [replace(limited(limit), runs_once=True) for limit in LIMITS]),
    ({Section.HELD_OUT}, lambda: functional(build.ocaml("held_out"), build.ghc("HeldOut"))),
]


def lineup(sections: Set[Section]) -> Iterator[Contender]:
    """Builds whatever these sections need and is stale."""
    for served, contenders in GROUPS:
        if wanted := frozenset(served & sections):
            yield from (replace(contender, sections=wanted) for contender in contenders())
