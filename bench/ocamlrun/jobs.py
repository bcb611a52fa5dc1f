"""What is timed. Each job checks its own result."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ..compare import build
from ..compare.commands import version_of
from ..compare.contender import Contender
from ..compare.logs import log_of
from ..compare.measure import RunFailed, Sample, measure, run_timed
from ..compare.workloads import Workload

from .standard_library import compile_arguments, library_sources

# Words. `deep` needs about a tenth of it.
STACK_LIMIT = {"OCAMLRUNPARAM": "l=100M"}


@dataclass(frozen=True)
class Job:
    name: str
    run: Callable[[Contender], Sample]


def total(samples: list[Sample]) -> Sample:
    collecting = [sample.log.collector_s for sample in samples if sample.log]
    return Sample(sum(sample.wall_s for sample in samples), sum(sample.cpu_s for sample in samples),
                  max(sample.peak_mib for sample in samples),
                  log=log_of(collecting) if collecting else None)


def library_job() -> Job:
    """Every run must write the same .cmo and .cmi files as the first."""
    sources = library_sources()
    first_products: dict[Path, dict[str, bytes]] = {}

    def compile_one(runtime: Contender, source: Path) -> Sample:
        with tempfile.TemporaryDirectory() as directory:
            shutil.copy(source, directory)
            sample, _ = run_timed([*runtime.command, *compile_arguments(source)],
                                  runtime.environment, Path(directory), runtime.read_log)
            products = {path.name: path.read_bytes() for path in Path(directory).glob("*.cm?")}
        if f"{source.stem}.cmo" not in products:
            raise RunFailed(f"it wrote no {source.stem}.cmo")
        if first_products.setdefault(source, products) != products:
            raise RunFailed(f"what it compiled from {source.name} differs")
        return sample

    return Job(f"ocamlc, {len(sources)} files",
               lambda runtime: total([compile_one(runtime, source) for source in sources]))


def workload_job(workload: Workload) -> Job:
    bytecode = build.compile_if_stale(
        build.SOURCES / "workloads.ml", ["ocamlc", "workloads.ml", "-o", "workloads"],
        version_of("ocamlc", "-version"), build.OUTPUT / "bytecode/workloads").path

    def run(runtime: Contender) -> Sample:
        return measure(replace(runtime, command=(*runtime.command, str(bytecode)),
                               environment={**runtime.environment, **STACK_LIMIT}), workload)

    return Job(workload.name, run)
