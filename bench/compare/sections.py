"""The questions that one run of the comparison answers."""

from enum import StrEnum

from .workloads import Suite, Workload


class Section(StrEnum):
    NATIVE = "native"
    STALLS = "stalls"
    COMPACT = "compact"
    ONE_CORE = "one-core"
    PAUSES = "pauses"
    THREADS = "threads"
    HEAP_LIMIT = "heap-limit"
    HELD_OUT = "held-out"

    def covers(self, workload: Workload) -> bool:
        match self:
            case Section.NATIVE:
                return workload.suite is not Suite.HELD_OUT
            case Section.STALLS:
                return workload.suite is Suite.LATENCY
            case Section.COMPACT:
                return workload.collector_bound
            case Section.HELD_OUT:
                return workload.suite is Suite.HELD_OUT
            case Section.PAUSES:
                return workload.name in ("trees", "queue")
            case Section.THREADS:
                return workload.name == "trees"
        return workload.is_batch
