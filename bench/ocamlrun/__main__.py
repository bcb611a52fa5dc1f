"""./dev bench ocamlrun"""

import argparse
import sys
from dataclasses import dataclass
from statistics import geometric_mean

from ..compare import build, logs
from ..compare.arguments import add_rounds, exit_status, log
from ..compare.commands import version_of
from ..compare.contender import Contender, Role
from ..compare.errors import BenchError
from ..compare.lineup import THUNKERY_LOG
from ..compare.machine import this_machine
from ..compare.measure import RunFailed
from ..compare.results import Result
from ..compare.tables import Table, time_and_peak, times
from ..compare.text_report import footer, markdown
from ..compare.workloads import BATCH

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
        share = self.ours.collector_s / self.ours.wall_s
        return [self.job.name, time_and_peak(self.ours), time_and_peak(self.theirs),
                times(self.speedup), f"{share:.0%}"]


def compare(rounds: int) -> str:
    theirs = Contender("ocamlrun", Role.PEER, ("ocamlrun",))
    ours = Contender("Thunkery", Role.OURS, (str(build.cmake_program("thunkery-ocamlrun")),),
                     {"THUNKERY_OPTIONS": THUNKERY_LOG}, read_log=logs.thunkery)
    jobs = [library_job(), *map(workload_job, BATCH)]
    races = [Race(job, Result(theirs), Result(ours)) for job in jobs]
    for race in races * rounds:
        race.run_once()

    table = Table(f"thunkery-ocamlrun beside ocamlrun {version_of('ocamlrun', '-vnum')}", "<>>>>",
                  ["wall / CPU s (MiB)", "ours", "ocamlrun", "speed-up", "our collector's share"],
                  [race.row() for race in races])
    mean = geometric_mean(race.speedup for race in races[1:])
    return "\n\n".join([
        markdown(table),
        "Every file that ocamlc wrote was byte-identical on both.\n"
        f"Geometric mean speed-up on the workloads: {times(mean)}",
        footer(this_machine(), rounds)])


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./dev bench ocamlrun",
        description="Compare thunkery-ocamlrun with ocamlrun, run for run.")
    add_rounds(parser)
    rounds = parser.parse_args().rounds
    return exit_status(lambda: print(compare(rounds)))


sys.exit(main())
