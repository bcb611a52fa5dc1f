"""The comparison for a terminal. Its tables are Markdown, so they can be pasted into the manual."""

from collections.abc import Sequence

from . import repeats, tables
from .machine import Machine
from .results import Run


def markdown(table: tables.Table) -> str:
    rows = [[cell.replace("|", "\\|") for cell in row] for row in (table.heading, *table.rows)]
    widths = [max(3, *map(len, column)) for column in zip(*rows)]

    def line(cells: Sequence[str]) -> str:
        return "".join(f"| {cell:{alignment}{width}} " for cell, alignment, width
                       in zip(cells, table.alignments, widths, strict=True)) + "|"

    rule = [("-" if alignment == "<" else ":").rjust(width, "-")
            for alignment, width in zip(table.alignments, widths)]
    body = "\n".join(map(line, [rows[0], rule, *rows[1:]]))
    return f"{table.title}\n\n{body}" if table.title else body


def footer(machine: Machine, rounds: int, scale: float = 1) -> str:
    return (f"CPU: {machine.cpu}. Cores: {machine.cores}. "
            f"Rounds: {rounds} (median times, highest peaks)."
            + (f" A trial at {scale:g} of the usual work." if scale != 1 else ""))


def conditions(run: Run) -> str:
    return (footer(run.machine, run.rounds, run.scale)
            + (f" {repeats.EXPLANATION}" if run.rounds > 1 and not run.repeats_all else ""))


def text_report(run: Run) -> str:
    parts = [*tables.workload_tables(run), tables.limit_table(run), tables.pause_table(run),
             tables.threads_table(run), *tables.peer_tables(run), tables.stall_table(run),
             *(tables.summary_table(run, section) for section in tables.SUMMARY_TITLES),
             tables.means_table(run)]
    return "\n\n".join([*(markdown(part) for part in parts if part.rows), conditions(run)])
