"""The comparison as JSON, with every sample, and back."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from .contender import Contender, Role
from .errors import BenchError
from .logs import Log
from .machine import Machine
from .measure import Sample, Stalls
from .results import Comparison, Result, Run, mean_speedups
from .sections import Section
from .workloads import Suite, Workload

CONTENDER_FIELDS = ("setting", "for_stalls", "mutators", "limit")


def result_record(comparison: Comparison, result: Result) -> dict[str, object]:
    contender = result.contender
    record: dict[str, object] = {
        "contender": contender.name,
        "role": contender.role,
        "sections": sorted(contender.sections),
        **{name: getattr(contender, name) for name in CONTENDER_FIELDS},
        "failure": result.failure,
        "samples": [asdict(sample) for sample in result.samples],
    }
    if result.failure is None:
        record |= {"wall_s": result.wall_s, "cpu_s": result.cpu_s, "peak_mib": result.peak_mib,
                   "within_budget": comparison.within_budget(result)}
        if result.stalls:
            record["worst_stall_ms"] = result.worst_stall_ms
    return record


def workload_record(comparison: Comparison) -> dict[str, object]:
    is_held_out = comparison.workload.suite is Suite.HELD_OUT
    main = comparison.part(Section.HELD_OUT if is_held_out else Section.NATIVE)
    best = main.best_peer
    return asdict(comparison.workload) | {
        "best_peer": best.contender.label if best else None,
        "speedup": main.speedup,
        "cpu_speedup": main.cpu_speedup,
        "results": [result_record(comparison, result) for result in comparison.results],
    }


def json_report(run: Run) -> str:
    return json.dumps({
        "machine": asdict(run.machine),
        "rounds": run.rounds,
        "scale": run.scale,
        "repeats_all": run.repeats_all,
        "mean_speedups": mean_speedups(run.section(Section.NATIVE)),
        "workloads": [workload_record(comparison) for comparison in run.comparisons],
    }, indent=1)


def sample_from(record: Any) -> Sample:
    log = record["log"] and Log(**record["log"] | {
        "pauses": tuple(map(tuple, record["log"]["pauses"]))})
    stalls = record["stalls"] and Stalls(**record["stalls"])
    return Sample(**record | {"log": log, "stalls": stalls})


def result_from(record: Any) -> Result:
    contender = Contender(record["contender"], Role(record["role"]), (),
                          sections=frozenset(map(Section, record["sections"])),
                          **{name: record[name] for name in CONTENDER_FIELDS})
    return Result(contender, list(map(sample_from, record["samples"])), record["failure"])


def comparison_from(record: Any) -> Comparison:
    workload = {field.name: record[field.name] for field in fields(Workload)}
    workload["suite"] = Suite(record["suite"])
    return Comparison(Workload(**workload), list(map(result_from, record["results"])))


def read_json_report(path: Path) -> Run:
    """Reads the samples. The figures that follow from them are worked out again."""
    try:
        record = json.loads(path.read_bytes())
        return Run(Machine(**record["machine"]), record["rounds"],
                   list(map(comparison_from, record["workloads"])), record["scale"],
                   record["repeats_all"])
    except OSError as error:
        raise BenchError(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise BenchError(f"{path} is not what ./dev bench saves: it lacks {error}") from error
    except (TypeError, ValueError) as error:
        raise BenchError(f"{path} is not what ./dev bench saves: {error}") from error
