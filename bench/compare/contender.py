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
    BASELINE = auto()  # It is not a collector, so it is never the best peer.
    LIMITED = auto()  # Thunkery under a limit, which may prove too small.
    IDLE = auto()  # A loop that only reads the clock, for as long as Thunkery has just run.


@dataclass(frozen=True)
class Contender:
    """`command` takes NAME SIZE.

    In it and in `environment`, HEAP stands for the heap in MiB, and LOG for a file for `read_log`.
    """

    name: str  # All the settings of one program have the same name.
    role: Role
    command: tuple[str, ...]
    environment: Mapping[str, str] = field(default_factory=dict)
    first_heap_mib: Callable[[Workload], int] | None = None
    setting: str = ""
    workload_prefix: str = ""  # What its versions of the workloads have before their names.
    sections: frozenset[Section] = frozenset({Section.NATIVE})  # Those that use its results.
    read_log: Callable[[str], Log] | None = None
    runs_once: bool = False  # No speed-up depends on it, so it sits out the later rounds.
    for_stalls: bool = False  # The setting is there for its short stalls, not for its speed.
    mutators: int = 1
    limit: float | None = None  # Its max-heap, as a multiple of the live data.

    @property
    def label(self) -> str:
        return f"{self.name} {self.setting}".rstrip()
