"""Interleaves the contenders, so that a machine's drift falls on all of them alike."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from .contender import Contender, Role
from .errors import BenchError
from .measure import RunFailed, Sample, measure
from .results import Comparison, Result
from .workloads import Workload

FIT_ATTEMPTS = 4
FIT_MARGIN_MIB = 4

Repeats = Callable[[Comparison, Result], bool]


def fit_heap(contender: Contender, workload: Workload, first: Sample) -> Sample:
    """Lowers the heap by the excess, and a margin, until a run keeps the budget.

    Returns `first` if none does.
    """
    if contender.role is Role.LIMITED:
        return first
    sample = first
    for _ in range(FIT_ATTEMPTS):
        excess = math.ceil(sample.peak_mib - workload.budget_mib)
        if sample.heap_mib is None or excess <= 0:
            break
        heap_mib = sample.heap_mib - excess - FIT_MARGIN_MIB
        if heap_mib <= 0:
            break
        try:
            sample = measure(contender, workload, heap_mib)
        except RunFailed:
            break
    return sample if sample.peak_mib <= workload.budget_mib else first


def next_sample(result: Result, workload: Workload) -> Sample:
    contender = result.contender
    if not result.samples:
        heap_mib = contender.first_heap_mib(workload) if contender.first_heap_mib else None
        return fit_heap(contender, workload, measure(contender, workload, heap_mib))
    sample = measure(contender, workload, result.samples[-1].heap_mib)
    fitting_failed = result.peak_mib > workload.budget_mib
    return sample if fitting_failed else fit_heap(contender, workload, sample)


def take_turn(result: Result, workload: Workload) -> str:
    """Adds a sample or a failure to `result`, and describes it."""
    try:
        sample = next_sample(result, workload)
    except RunFailed as error:
        if result.contender.role is Role.OURS:
            raise BenchError(f"{result.contender.label} failed on {workload.name} {workload.size}: "
                             f"{error}") from error
        result.failure = str(error)
        return f"failed: {error}"
    result.samples.append(sample)
    return f"{sample.wall_s:6.2f} s {sample.peak_mib:5.0f} MiB"


def with_checksum(comparison: Comparison) -> Workload:
    """Where none is recorded, the first run's answer stands."""
    answers = (sample.checksum for result in comparison.results for sample in result.samples)
    return replace(comparison.workload, checksum=next(answers, comparison.workload.checksum))


def job_for(comparison: Comparison, result: Result) -> Workload:
    if result.contender.role is not Role.IDLE:
        return with_checksum(comparison)
    milliseconds = math.ceil(1000 * comparison.ours.samples[-1].wall_s)
    return replace(comparison.workload, name="idle", size=milliseconds, checksum=None)


def repeat_all(_comparison: Comparison, _result: Result) -> bool:
    return True


def fill(comparisons: Sequence[Comparison], rounds: int, progress: Callable[[str], None],
         repeats: Repeats = repeat_all) -> None:
    """Runs everything in the first round, and what `repeats` chooses in each later one."""
    def is_due(comparison: Comparison, result: Result) -> bool:
        return (result.failure is None and not result.contender.runs_once
                and repeats(comparison, result))

    everyone = [(comparison, result) for comparison in comparisons for result in comparison.results]
    width = max(len(result.contender.label) for _, result in everyone)
    for number in range(1, rounds + 1):
        turns = [turn for turn in everyone if number == 1 or is_due(*turn)]
        total = str(len(turns))
        for index, (comparison, result) in enumerate(turns, 1):
            outcome = take_turn(result, job_for(comparison, result))
            progress(f"[round {number}, {index:{len(total)}}/{total}] {comparison.workload.name:6} "
                     f"{result.contender.label:{width}} {outcome}")


def run_rounds(contenders: Sequence[Contender], workloads: Sequence[Workload], rounds: int,
               progress: Callable[[str], None]) -> list[Comparison]:
    """Runs the same contenders on every workload, in every round."""
    comparisons = [Comparison(workload, list(map(Result, contenders))) for workload in workloads]
    fill(comparisons, rounds, progress)
    return comparisons
