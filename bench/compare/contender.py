"""A program in the comparison, at one setting."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto

from .workloads import Workload

HEAP = "{heap}"


class Role(StrEnum):
    OURS = auto()
    PEER = auto()
    BASELINE = auto()  # Not a collector, so never the best peer.


@dataclass(frozen=True)
class Contender:
    """`command` takes NAME SIZE. HEAP in it, or in `environment`, stands for the heap in MiB."""

    name: str
    role: Role
    command: tuple[str, ...]
    environment: Mapping[str, str] = field(default_factory=dict)
    first_heap_mib: Callable[[Workload], int] | None = None
    headline: bool = False  # Gets a geometric mean of its own in the summary.
    lacks: frozenset[str] = frozenset()  # The workloads that it has no version of.
    workload_prefix: str = ""  # What its versions of the workloads have before their names.
