"""A program in the comparison, at one setting."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto

from .logs import Log
from .sections import Section
from .workloads import Workload

HEAP = "{heap}"
LOG = "{log}"


class Role(StrEnum):
    OURS = auto()
    PEER = auto()
    BASELINE = auto()  # Not a collector, so never the best peer.
    LIMITED = auto()  # Thunkery under a limit, which may prove too small.


@dataclass(frozen=True)
class Contender:
    """`command` takes NAME SIZE.

    In it and in `environment`, HEAP stands for the heap in MiB, and LOG for a file for `read_log`.
    """

    name: str
    role: Role
    command: tuple[str, ...]
    environment: Mapping[str, str] = field(default_factory=dict)
    first_heap_mib: Callable[[Workload], int] | None = None
    headline: bool = False  # Gets a geometric mean of its own in the summary.
    lacks: frozenset[str] = frozenset()  # The workloads that it has no version of.
    workload_prefix: str = ""  # What its versions of the workloads have before their names.
    sections: frozenset[Section] = frozenset({Section.NATIVE})  # Those that use its results.
    read_log: Callable[[str], Log] | None = None
    runs_once: bool = False  # Only charts need it, so it sits out the later rounds.
    mutators: int = 1
    limit: float | None = None  # Its max-heap, as a multiple of the live data.

    def enters(self, workload: Workload) -> bool:
        return (workload.name not in self.lacks
                and any(section.covers(workload) for section in self.sections))
