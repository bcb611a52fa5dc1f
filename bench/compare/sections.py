"""The questions that one run of the comparison answers."""

from enum import StrEnum

from .workloads import Workload


class Section(StrEnum):
    NATIVE = "native"
    COMPACT = "compact"
    ONE_CORE = "one-core"
    PAUSES = "pauses"
    THREADS = "threads"
    HEAP_LIMIT = "heap-limit"
    HELD_OUT = "held-out"

    def covers(self, workload: Workload) -> bool:
        match self:
            case Section.NATIVE:
                return not workload.held_out
            case Section.HELD_OUT:
                return workload.held_out
            case Section.PAUSES:
                return workload.name in ("trees", "queue")
            case Section.THREADS:
                return workload.name == "trees"
        return workload.collector_bound
