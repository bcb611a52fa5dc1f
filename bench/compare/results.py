"""What was measured, and the figures that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from statistics import geometric_mean, median

from .contender import Contender, Role
from .errors import BenchError
from .logs import Log
from .machine import Machine
from .measure import Sample
from .sections import Section
from .workloads import Workload

BEST_PEER = "the best peer"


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
        return "exhausted" in (self.failure or "")


@dataclass(frozen=True)
class Comparison:
    """Every contender on one workload."""

    workload: Workload
    results: Sequence[Result]

    @property
    def ours(self) -> Result:
        return next(result for result in self.results if result.contender.role is Role.OURS)

    @property
    def best_peer(self) -> Result | None:
        eligible = (result for result in self.results
                    if result.contender.role is Role.PEER and self.within_budget(result))
        return min(eligible, key=attrgetter("wall_s"), default=None)

    @property
    def speedup(self) -> float | None:
        return self.speedup_over(self.best_peer)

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
                raise BenchError(f"{result.contender.name} failed: {result.failure}")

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

    def section(self, section: Section) -> list[Comparison]:
        return [part for each in self.comparisons if (part := each.part(section)).results]


def mean_speedups(comparisons: Sequence[Comparison]) -> dict[str, float | None]:
    """Geometric means over the collector-bound workloads, by rival.

    A rival that lacks a time on any of them gets None, so that all means cover the same workloads.
    """
    speedups: dict[str, list[float | None]] = {}
    for comparison in comparisons:
        if comparison.workload.collector_bound:
            rivals = {BEST_PEER: comparison.best_peer} | {
                result.contender.name: result
                for result in comparison.results if result.contender.headline}
            for name, rival in rivals.items():
                speedups.setdefault(name, []).append(comparison.speedup_over(rival))
    return {name: None if None in values else geometric_mean(filter(None, values))
            for name, values in speedups.items()}
