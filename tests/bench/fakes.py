"""Small stand-ins for the contenders and workloads."""

import sys
from dataclasses import replace
from typing import Any

from bench.compare.contender import HEAP, Contender, Role
from bench.compare.logs import log_of
from bench.compare.machine import Machine
from bench.compare.measure import Sample, Stalls
from bench.compare.results import Comparison, Result, Run
from bench.compare.sections import Section
from bench.compare.workloads import Suite, Workload

WORKLOAD = Workload("small", size=7, checksum=42, budget_mib=64)
LATENCY = replace(WORKLOAD, name="served", suite=Suite.LATENCY)


def shell(script: str, name: str = "Peer", role: Role = Role.PEER) -> Contender:
    """The script gets NAME and SIZE as $1 and $2."""
    return Contender(name, role, ("sh", "-c", script, "fake"))


def ours(script: str = "echo 42") -> Contender:
    return shell(script, "Thunkery", Role.OURS)


def hog(mib: str) -> Contender:
    """Touches as many MiB as the Python expression says."""
    program = f"block = b'x' * (({mib}) << 20); print(42)"
    return Contender("Hog", Role.PEER, (sys.executable, "-S", "-c", program))


def sized_hog(first_heap_mib: int, mib: str = HEAP) -> Contender:
    return replace(hog(mib), first_heap_mib=lambda _: first_heap_mib)


def measured(name: str, role: Role, sections: str, wall_s: float, pauses_s: tuple[float, ...] = (),
             peak_mib: float = 10, cpu_s: float | None = None, **fields: Any) -> Result:
    contender = Contender(name, role, (), sections=frozenset(map(Section, sections.split())),
                          **fields)
    log = log_of(pauses_s) if pauses_s else None
    return Result(contender, [Sample(wall_s, cpu_s or wall_s, peak_mib, log=log)])


def stalled(name: str, role: Role, *worst_ms: float) -> Result:
    return replace(measured(name, role, "stalls", 1),
                   samples=[Sample(1, 2, 10, stalls=Stalls(worst, 3)) for worst in worst_ms])


def full_run(peer: str = "GHC 9", failure: str = "the heap is exhausted", cpu: str = "Abacus",
             other: str = "map") -> Run:
    """Has every section."""
    us = measured("Thunkery", Role.OURS, "native pauses heap-limit held-out", 1, (0.1, 0.1, 0.05))
    results = [
        us,
        measured("Compact", Role.OURS, "compact", 0.5, (0.1,)),
        measured("Pinned", Role.OURS, "one-core threads", 1.5, (0.1,), peak_mib=65),
        measured("Two", Role.OURS, "threads", 2, (0.1,), mutators=2),
        measured(peer, Role.PEER, "native compact one-core", 6),
        measured("Boehm 8", Role.PEER, "native compact", 3),
        measured("Java 17", Role.PEER, "native compact", 2, peak_mib=99),
        replace(measured("Broken", Role.PEER, "native pauses", 1), samples=[], failure=failure),
        measured("Boehm 8, one core", Role.PEER, "one-core", 4.5),
        measured(peer, Role.PEER, "pauses", 0.1, (0, 0, 0.003, 0.4)),
        replace(measured("Tight", Role.LIMITED, "heap-limit", 1, limit=1.3), samples=[],
                failure=failure),
        measured("Roomy", Role.LIMITED, "heap-limit", 1.2, (0.1,), limit=2),
    ]
    held_out = replace(WORKLOAD, name="new", collector_bound=False, suite=Suite.HELD_OUT)
    return Run(Machine(cpu, 2), 1, [
        Comparison(replace(WORKLOAD, name="trees"), results),
        Comparison(replace(WORKLOAD, name=other), results),
        Comparison(LATENCY, [stalled("Thunkery", Role.OURS, 4, 90, 5),
                             stalled("Idle loop", Role.IDLE, 0.5), stalled(peer, Role.PEER, 3)]),
        Comparison(held_out, [us, measured(peer, Role.PEER, "held-out", 100)])])
