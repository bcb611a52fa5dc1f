"""The workloads, their sizes and their answers. The OCaml in bench/peers defines them."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum, auto


class Suite(StrEnum):
    """The workloads of one suite are one program in each peer's language."""

    REFERENCE = auto()
    LATENCY = auto()  # These also print their stalls.
    HELD_OUT = auto()


@dataclass(frozen=True)
class Workload:
    name: str
    size: int
    checksum: int | None  # With None, the contenders must only agree.
    budget_mib: int
    collector_bound: bool = True  # Counts towards the headline mean.
    suite: Suite = Suite.REFERENCE

    @property
    def is_batch(self) -> bool:
        """A batch workload is a collector-bound one that is not a latency workload."""
        return self.collector_bound and self.suite is Suite.REFERENCE


WORKLOADS = (
    Workload("lists", 1_000_000, 140160378, 64, collector_bound=False),
    Workload("sieve", 6000, 59359, 64, collector_bound=False),
    Workload("trees", 20, 854109945, 336),
    Workload("map", 2_000_000, 373766724, 224),
    Workload("table", 10_000_000, 647906847, 368),
    Workload("queue", 10_000_000, 20491044, 256),
    Workload("deep", 2_000_000, 420986000, 336),
    Workload("window", 18, 331298795, 864, suite=Suite.LATENCY),
    Workload("cache", 250_000, 928084392, 800, suite=Suite.LATENCY),
)
COLLECTOR_BOUND = tuple(workload for workload in WORKLOADS if workload.collector_bound)
BATCH = tuple(workload for workload in WORKLOADS if workload.is_batch)

HELD_OUT = (
    Workload("derive", 60_000, 497242293, 176, collector_bound=False, suite=Suite.HELD_OUT),
    Workload("graph", 600_000, 576015143, 112, collector_bound=False, suite=Suite.HELD_OUT),
    Workload("series", 2_000_000, 305044160, 128, collector_bound=False, suite=Suite.HELD_OUT),
    Workload("align", 1200, 193933368, 192, collector_bound=False, suite=Suite.HELD_OUT),
)

# What the peers print at other sizes.
CHECKSUMS = {(workload.name, workload.size): workload.checksum
             for workload in WORKLOADS + HELD_OUT} | {
    ("trees", 16): 581877462, ("trees", 17): 628599190, ("trees", 23): 553714251,
    ("map", 200_000): 835344892, ("map", 20_000_000): 918681354,
    ("table", 1_000_000): 215053847, ("table", 100_000_000): 391859855,
    ("queue", 700_000): 160234210, ("queue", 1_000_000): 498630156,
    ("queue", 100_000_000): 835625945,
    ("deep", 200_000): 42099860, ("deep", 20_000_000): 208599972,
}


def resized(workload: Workload, size: int) -> Workload:
    return replace(workload, size=size, checksum=CHECKSUMS.get((workload.name, size)))


def scaled(workload: Workload, factor: float) -> Workload:
    """With about `factor` times the work."""
    if workload.name in ("trees", "window"):
        return resized(workload, max(0, workload.size + round(math.log2(factor))))
    if workload.name in ("sieve", "align"):
        factor = math.sqrt(factor)
    return resized(workload, max(1, round(workload.size * factor)))


def live_mib(workload: Workload) -> float:
    """The most that a batch workload holds at once, in 64-bit words with headers.

    It is worked out, since a heap's counter sees only the moments of its major collections.
    """
    n, cell, slots = workload.size, 24, 1_000_000
    match workload.name:
        case "trees":
            live = cell * math.ldexp(4, n)
        case "map":
            live = 32 * n
        case "table":
            live = slots * (8 + 4 * cell * (1 - math.exp(-n / slots)))
        case "queue":
            live = 5 * cell * min(n, 500_000)
        case "deep":
            live = cell * n
        case _:
            raise ValueError(f"the live data of {workload.name} is not known")
    return live / (1 << 20)
