"""What the project aims at, and how one run stands against it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .contender import Role
from .results import BEST_PEER, Comparison, Run, mean_speedups
from .sections import Section

MEANS = {Section.NATIVE: ("native words", 2.5), Section.COMPACT: ("compact words", 3.0),
         Section.ONE_CORE: ("one core", 2.0)}
WORST = 1.3
OTHERS = {"lists": 1.0, "sieve": 1.5}
PAUSE = 2.0
TWO_MUTATORS = 1.7


@dataclass(frozen=True)
class Score:
    """Both figures are ratios, and more is better."""

    section: Section
    name: str
    measured: float | None
    target: float
    detail: str = ""
    over_budget: Sequence[str] = ()

    @property
    def is_met(self) -> bool:
        return self.measured is not None and self.measured >= self.target and not self.over_budget


def over_budget(comparisons: Sequence[Comparison]) -> list[str]:
    return [each.workload.name for each in comparisons if not each.within_budget(each.ours)]


def speed_scores(run: Run, section: Section) -> Iterator[Score]:
    bound = [each for each in run.section(section) if each.workload.collector_bound]
    if not bound:
        return
    name, target = MEANS[section]
    yield Score(section, f"{name}, geometric mean", mean_speedups(bound)[BEST_PEER], target,
                ", ".join(each.workload.name for each in bound), over_budget(bound))
    if section is Section.NATIVE:
        worst = min(bound, key=lambda each: each.speedup or 0)
        yield Score(section, f"{name}, the least", worst.speedup, WORST, worst.workload.name)


def pause_score(comparison: Comparison) -> Score:
    name, ours = f"shorter longest pause, {comparison.workload.name}", comparison.ours
    rival = next((each for each in comparison.results if each.contender.headline), None)
    if rival is None or rival.failure is not None or not ours.longest_pause_s:
        return Score(Section.PAUSES, name, None, PAUSE)
    return Score(Section.PAUSES, name, rival.longest_pause_s / ours.longest_pause_s, PAUSE,
                 f"{1000 * ours.longest_pause_s:.0f} ms; {rival.contender.name}, "
                 f"{1000 * rival.longest_pause_s:.0f} ms")


def threads_score(comparison: Comparison) -> Score:
    one, two = sorted((each for each in comparison.results if each.contender.role is Role.OURS),
                      key=lambda each: each.contender.mutators)
    return Score(Section.THREADS, f"two mutators' throughput, {comparison.workload.name}",
                 2 * one.wall_s / two.wall_s, TWO_MUTATORS,
                 f"twice the work in {two.wall_s:.2f} s; one on one core, {one.wall_s:.2f} s")


def scores(run: Run) -> Iterator[Score]:
    for section in MEANS:
        yield from speed_scores(run, section)
    for each in run.section(Section.NATIVE):
        name, best = each.workload.name, each.best_peer
        if name in OTHERS:
            yield Score(Section.NATIVE, name, each.speedup, OTHERS[name],
                        best.contender.name if best else "", over_budget([each]))
    yield from map(pause_score, run.section(Section.PAUSES))
    yield from map(threads_score, run.section(Section.THREADS))
