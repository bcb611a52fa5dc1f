"""The comparison as JSON, with every sample."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from .machine import Machine
from .results import Comparison, Result, mean_speedups


def result_record(comparison: Comparison, result: Result) -> dict[str, object]:
    record: dict[str, object] = {
        "contender": result.contender.name,
        "role": result.contender.role,
        "failure": result.failure,
        "samples": [asdict(sample) for sample in result.samples],
    }
    if result.failure is None:
        record |= {"wall_s": result.wall_s, "cpu_s": result.cpu_s, "peak_mib": result.peak_mib,
                   "within_budget": comparison.within_budget(result)}
    return record


def workload_record(comparison: Comparison) -> dict[str, object]:
    best = comparison.best_peer
    return asdict(comparison.workload) | {
        "best_peer": best.contender.name if best else None,
        "speedup": comparison.speedup_over(best),
        "results": [result_record(comparison, result) for result in comparison.results],
    }


def json_report(comparisons: Sequence[Comparison], machine: Machine, rounds: int) -> str:
    return json.dumps({
        "machine": asdict(machine),
        "rounds": rounds,
        "workloads": [workload_record(comparison) for comparison in comparisons],
        "mean_speedups": mean_speedups(comparisons),
    }, indent=2)
