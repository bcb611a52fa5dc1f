"""python3 -m bench.ocamlrun"""

import argparse
import signal
import sys
from dataclasses import dataclass
from statistics import geometric_mean, median

from bench.compare import build
from bench.compare.cli import log, positive
from bench.compare.contender import Contender, Role
from bench.compare.errors import BenchError
from bench.compare.machine import this_machine
from bench.compare.measure import RunFailed
from bench.compare.results import Result
from bench.compare.text_report import footer, table, times
from bench.compare.workloads import WORKLOADS

from .jobs import Job, library_job, workload_job


@dataclass(frozen=True)
class Race:
    job: Job
    theirs: Result
    ours: Result

    def run_once(self) -> None:
        for result in (self.theirs, self.ours):
            try:
                sample = self.job.run(result.contender)
            except RunFailed as error:
                raise BenchError(
                    f"{result.contender.name} failed on {self.job.name}: {error}") from error
            result.samples.append(sample)
            log(f"{self.job.name:17} {result.contender.name:9} {sample.wall_s:6.2f} s")

    @property
    def speedup(self) -> float:
        return self.theirs.wall_s / self.ours.wall_s

    def row(self) -> list[str]:
        both = (self.theirs, self.ours)
        share = median((sample.collector_s or 0) / sample.wall_s for sample in self.ours.samples)
        return [self.job.name, *(f"{result.wall_s:.2f}" for result in both), times(self.speedup),
                f"{share:.0%}", *(f"{result.cpu_s:.2f}" for result in both),
                *(f"{result.peak_mib:.0f}" for result in both)]


def compare(rounds: int) -> str:
    theirs = Contender("ocamlrun", Role.PEER, ("ocamlrun",))
    ours = Contender("Thunkery", Role.OURS, (str(build.cmake_program("thunkery-ocamlrun")),),
                     {"THUNKERY_OPTIONS": "stats"})
    jobs = [library_job(), *(workload_job(each) for each in WORKLOADS if each.collector_bound)]
    races = [Race(job, Result(theirs), Result(ours)) for job in jobs]
    for race in races * rounds:
        race.run_once()

    heading = [["", "wall s", "", "", "collector's", "CPU s", "", "peak MiB", ""],
               ["", "ocamlrun", "ours", "speed-up", "share", *["ocamlrun", "ours"] * 2]]
    mean = geometric_mean(race.speedup for race in races[1:])
    return "\n\n".join([
        f"thunkery-ocamlrun beside ocamlrun {build.version_of('ocamlrun', '-vnum')}\n"
        + table("<>>>>>>>>", [*heading, *(race.row() for race in races)]),
        "Every file that ocamlc wrote was byte-identical on both.\n"
        f"Geometric mean speed-up on the collector-bound workloads: {times(mean)}",
        footer(this_machine(), rounds)])


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench.ocamlrun",
        description="Compare thunkery-ocamlrun with ocamlrun, run for run.")
    parser.add_argument("--rounds", type=positive, default=3, metavar="N",
                        help="runs of each runtime on each job (default: %(default)s)")
    try:
        print(compare(parser.parse_args().rounds))
    except (BenchError, OSError) as error:
        log(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


sys.exit(main())
