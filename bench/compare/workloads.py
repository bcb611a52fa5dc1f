"""The reference workloads. docs/benchmarks.md defines them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    name: str
    size: int
    checksum: int
    budget_mib: int
    collector_bound: bool = True


WORKLOADS = (
    Workload("lists", 1_000_000, 140160378, 64, collector_bound=False),
    Workload("sieve", 6000, 59359, 64, collector_bound=False),
    Workload("trees", 20, 854109945, 336),
    Workload("map", 2_000_000, 373766724, 224),
    Workload("table", 10_000_000, 647906847, 368),
    Workload("queue", 10_000_000, 20491044, 256),
    Workload("deep", 2_000_000, 420986000, 336),
)
