"""What was measured, and the figures that follow from it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from statistics import geometric_mean, median

from .contender import Contender, Role
from .errors import BenchError
from .logs import Log
from .machine import Machine
from .measure import Sample, Stalls
from .sections import Section
from .workloads import Workload

BEST_PEER = "the best peer"
IN_CPU_TIME = "the thriftiest peer, in CPU time"


@dataclass
class Result:
    """One contender on one workload. The figures mean nothing if it has a failure."""

    contender: Contender
    samples: list[Sample] = field(default_factory=list)
    failure: str | None = None

    @property
    def wall_s(self) -> float:
        return median(sample.wall_s for sample in self.samples)

    @property
    def cpu_s(self) -> float:
        return median(sample.cpu_s for sample in self.samples)

    @property
    def peak_mib(self) -> float:
        """The highest, since a budget has to hold in every run."""
        return max(sample.peak_mib for sample in self.samples)

    @property
    def stalls(self) -> list[Stalls]:
        return [sample.stalls for sample in self.samples if sample.stalls]

    @property
    def worst_stall_ms(self) -> float:
        """The median of the runs' worst, since the host now and then stalls any program."""
        return median(stalls.worst_ms for stalls in self.stalls)

    @property
    def logs(self) -> list[Log]:
        return [sample.log for sample in self.samples if sample.log]

    @property
    def collector_s(self) -> float:
        return median(log.collector_s for log in self.logs)

    @property
    def without_collection_s(self) -> float:
        return median(sample.wall_s - (sample.log.collector_s if sample.log else 0)
                      for sample in self.samples)

    @property
    def typical_log(self) -> Log:
        """That of the run whose longest pause is the median."""
        return sorted(self.logs, key=attrgetter("longest_pause_s"))[len(self.logs) // 2]

    @property
    def longest_pause_s(self) -> float:
        return self.typical_log.longest_pause_s

    @property
    def is_exhausted(self) -> bool:
        return any(words in (self.failure or "") for words in ("exhausted", "OutOfMemoryError"))

    @property
    def is_broken(self) -> bool:
        """It crashed or gave a wrong answer. Running out of a heap that we limited is a result."""
        return self.failure is not None and not self.is_exhausted


@dataclass(frozen=True)
class Comparison:
    """Every contender on one workload."""

    workload: Workload
    results: Sequence[Result]

    @property
    def ours(self) -> Result:
        return next(result for result in self.results if result.contender.role is Role.OURS)

    @property
    def peers(self) -> list[Result]:
        return [result for result in self.results if result.contender.role is Role.PEER]

    @property
    def eligible_peers(self) -> list[Result]:
        return list(filter(self.within_budget, self.peers))

    @property
    def best_peer(self) -> Result | None:
        return min(self.eligible_peers, key=attrgetter("wall_s"), default=None)

    @property
    def thriftiest_peer(self) -> Result | None:
        """The peer that keeps the budget with the least CPU time."""
        return min(self.eligible_peers, key=attrgetter("cpu_s"), default=None)

    @property
    def best_settings(self) -> dict[str, Result]:
        """Each program's fastest setting within the budget, or its fastest if none is within it."""
        def rank(result: Result) -> tuple[bool, float]:
            return (not self.within_budget(result), math.inf if result.failure else result.wall_s)

        names = dict.fromkeys(result.contender.name for result in self.results)
        return {name: min((result for result in self.results if result.contender.name == name),
                          key=rank) for name in names}

    @property
    def speedup(self) -> float | None:
        return self.speedup_over(self.best_peer)

    @property
    def cpu_speedup(self) -> float | None:
        peer = self.thriftiest_peer
        return peer.cpu_s / self.ours.cpu_s if peer and peer.cpu_s and self.ours.cpu_s else None

    @property
    def limited(self) -> list[Result]:
        return [result for result in self.results if result.contender.role is Role.LIMITED]

    def part(self, section: Section) -> "Comparison":
        return replace(self, results=[result for result in self.results
                                      if section in result.contender.sections
                                      and section.covers(self.workload)])

    def require_no_failure(self) -> None:
        """For a report in which every contender's figure is needed."""
        for result in self.results:
            if result.failure is not None:
                raise BenchError(f"{result.contender.label} failed: {result.failure}")

    def within_budget(self, result: Result) -> bool:
        return result.failure is None and result.peak_mib <= self.workload.budget_mib

    def speedup_over(self, result: Result | None) -> float | None:
        if result is None or result.failure is not None:
            return None
        return result.wall_s / self.ours.wall_s


@dataclass(frozen=True)
class Run:
    """All that one interleaved run measured."""

    machine: Machine
    rounds: int
    comparisons: Sequence[Comparison]
    scale: float = 1
    repeats_all: bool = False

    def section(self, section: Section) -> list[Comparison]:
        return [part for each in self.comparisons if (part := each.part(section)).results]


def mean(ratios: Iterable[float | None]) -> float | None:
    """The geometric mean, or None if a ratio is missing, so that all means cover the same work."""
    values = list(ratios)
    return None if None in values or not values else geometric_mean(filter(None, values))


def mean_speedups(comparisons: Sequence[Comparison]) -> dict[str, float | None]:
    """Means over the collector-bound workloads, by rival. A peer must have run all of them."""
    bound = [each for each in comparisons if each.workload.collector_bound]
    if not bound:
        return {}
    names = [peer.contender.name for peer in bound[0].peers
             if all(peer.contender.name in each.best_settings for each in bound)]
    return {BEST_PEER: mean(each.speedup for each in bound),
            IN_CPU_TIME: mean(each.cpu_speedup for each in bound),
            **{name: mean(each.speedup_over(each.best_settings[name]) for each in bound)
               for name in names}}
