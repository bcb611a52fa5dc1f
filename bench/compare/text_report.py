"""The comparison for a terminal."""

from collections.abc import Sequence

from . import tables
from .machine import Machine
from .results import Run
from .sections import Section


def table(alignments: str, rows: Sequence[Sequence[str]]) -> str:
    """`alignments` has a < or a > for each column."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(
        "".join(f"  {cell:{alignment}{width}}"
                for cell, alignment, width in zip(row, alignments, widths, strict=True)).rstrip()
        for row in rows)


def titled(it: tables.Table) -> str:
    body = table(it.alignments, [it.heading, *it.rows] if it.heading else it.rows)
    return f"{it.title}\n{body}" if it.title else body


def footer(machine: Machine, rounds: int, scale: float = 1) -> str:
    return (f"CPU: {machine.cpu}. Cores: {machine.cores}. "
            f"Rounds: {rounds} (median times, highest peaks)."
            + (f" A trial at {scale:g} of the usual work." if scale != 1 else ""))


def text_report(run: Run) -> str:
    parts = [*map(tables.workload_table, run.section(Section.NATIVE)),
             *map(tables.workload_table, run.section(Section.HELD_OUT)),
             *(tables.summary_table(run, section) for section in tables.SUMMARY_TITLES),
             tables.limit_table(run), tables.pause_table(run), tables.means_table(run),
             tables.target_table(run)]
    return "\n\n".join([*(titled(part) for part in parts if part.rows),
                        footer(run.machine, run.rounds, run.scale)])
