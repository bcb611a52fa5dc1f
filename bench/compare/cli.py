"""The command lines of the comparison, and of reporting a saved one again."""

import argparse
from collections.abc import Callable, Iterable, Sequence, Set
from pathlib import Path

from .arguments import (add_choice, add_rounds, add_scale, exit_status, log, one_of, status_of,
                        writable)
from .contender import Contender
from .errors import BenchError
from .html.page import page
from .html.speed_chart import standalone_speed_chart
from .json_report import json_report, read_json_report
from .machine import this_machine
from .repeats import matters
from .results import Comparison, Result, Run
from .rounds import fill, repeat_all
from .sections import Section
from .text_report import text_report
from .workloads import Workload, scaled

Lineup = Callable[[Set[Section], Workload], Iterable[Contender]]

OUTPUTS = {"json": ("results.json", "the results, with every sample"),
           "html": ("report.html", "the report"),
           "svg": ("speed.svg", "its main chart")}


def add_outputs(parser: argparse.ArgumentParser, *kinds: str) -> None:
    for kind in kinds:
        name, what = OUTPUTS[kind]
        parser.add_argument(f"--{kind}", type=writable, metavar="FILE",
                            help=f"where to write {what} (default: build/bench/{name})")


def write(kind: str, text: str, options: argparse.Namespace, directory: Path) -> None:
    path = getattr(options, kind)
    if path is None:
        directory.mkdir(parents=True, exist_ok=True)
        path = directory / OUTPUTS[kind][0]
    path.write_text(text + "\n", encoding="utf-8")
    log(f"Wrote {path}")


def report(run: Run, options: argparse.Namespace, directory: Path) -> None:
    print(text_report(run), flush=True)
    write("html", page(run), options, directory)
    if run.section(Section.NATIVE):
        write("svg", standalone_speed_chart(run), options, directory)
    elif options.svg:
        raise BenchError("the main chart needs the section native")


def compare(options: argparse.Namespace, lineup: Lineup) -> Run:
    asked = options.sections or list(Section)
    workloads = [each if options.scale == 1 else scaled(each, options.scale)
                 for each in dict.fromkeys(options.workloads)
                 if any(section.covers(each) for section in asked)]
    if not workloads:
        raise BenchError(f"none of those workloads is in the section {' or '.join(asked)}")
    comparisons = []
    for workload in workloads:
        sections = {section for section in asked if section.covers(workload)}
        comparisons.append(Comparison(workload, list(map(Result, lineup(sections, workload)))))
    fill(comparisons, options.rounds, log, repeat_all if options.repeat_all else matters)
    return Run(this_machine(), options.rounds, comparisons, options.scale, options.repeat_all)


def main(argv: Sequence[str], workloads: Sequence[Workload], lineup: Lineup,
         directory: Path) -> int:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description="Compare Thunkery with its peers, run for run.",
        epilog="./dev bench report, limits, duel, ocamlrun and lazy each have their own --help.")
    add_choice(parser, "workload", {workload.name: workload for workload in workloads})
    parser.add_argument("--section", type=one_of("section", {each.value: each for each in Section}),
                        action="append", dest="sections", metavar="SECTION",
                        help=f"any of {', '.join(Section)}; repeat it (default: all)")
    add_rounds(parser)
    parser.add_argument("--repeat-all", action="store_true",
                        help="run every setting in every round, not only those in contention")
    add_scale(parser)
    add_outputs(parser, *OUTPUTS)
    options = parser.parse_intermixed_args(argv)

    def command() -> int:
        run = compare(options, lineup)
        write("json", json_report(run), options, directory)
        report(run, options, directory)
        return status_of(run.comparisons)

    return exit_status(command)


def report_again(argv: Sequence[str], directory: Path) -> int:
    parser = argparse.ArgumentParser(prog="./dev bench report",
                                     description="Report saved results, without measuring.")
    parser.add_argument("results", nargs="?", type=Path, default=directory / OUTPUTS["json"][0],
                        metavar="FILE", help="what --json wrote (default: the latest results)")
    add_outputs(parser, "html", "svg")
    options = parser.parse_args(argv)
    return exit_status(lambda: report(read_json_report(options.results), options, directory))
