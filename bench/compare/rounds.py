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
    if result.failure is not None:
        return "skipped"
    try:
        sample = next_sample(result, workload)
    except RunFailed as error:
        if result.contender.role is Role.OURS:
            raise BenchError(f"{result.contender.name} failed on {workload.name} {workload.size}: "
                             f"{error}") from error
        result.failure = str(error)
        return f"failed: {error}"
    result.samples.append(sample)
    return f"{sample.wall_s:6.2f} s {sample.peak_mib:5.0f} MiB"


def with_checksum(comparison: Comparison) -> Workload:
    """Where none is recorded, the first run's answer stands."""
    answers = (sample.checksum for result in comparison.results for sample in result.samples)
    return replace(comparison.workload, checksum=next(answers, comparison.workload.checksum))


def run_rounds(contenders: Sequence[Contender], workloads: Sequence[Workload], rounds: int,
               progress: Callable[[str], None]) -> list[Comparison]:
    comparisons = [Comparison(workload, [Result(contender) for contender in contenders
                                         if contender.enters(workload)])
                   for workload in workloads]
    turns = [(comparison, result) for earlier_rounds in range(rounds)
             for comparison in comparisons for result in comparison.results
             if not (earlier_rounds and result.contender.runs_once)]
    total = str(len(turns))
    width = max(len(contender.name) for contender in contenders)
    for number, (comparison, result) in enumerate(turns, 1):
        workload = with_checksum(comparison)
        outcome = take_turn(result, workload)
        progress(f"[{number:{len(total)}}/{total}] {workload.name:6} "
                 f"{result.contender.name:{width}} {outcome}")
    return comparisons
