"""The report's page."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .. import tables
from ..results import BEST_PEER, Comparison, Run, mean_speedups
from ..sections import Section
from ..text_report import conditions
from .cost_chart import cost_chart
from .drawing import PANEL_WIDTH
from .limit_chart import limit_chart
from .markup import Content, Markup, style, tag
from .pause_chart import pause_chart
from .speed_chart import TITLE, WIDE, speed_chart

POLICY = "default-src 'none'; style-src 'unsafe-inline'"


@dataclass(frozen=True)
class Chapter:
    title: str
    introduction: str
    content: Content

    @property
    def anchor(self) -> str:
        return self.title.lower().replace(" ", "-")


def table(it: tables.Table, captioned: bool = False) -> Markup:
    def look(cell: str, alignment: str) -> str:
        return "number" if alignment == ">" else "bad" if cell == tables.OVER_BUDGET else ""

    def row(element: str, cells: Sequence[str]) -> Markup:
        return tag("tr", (tag(element, cell, class_=look(cell, alignment))
                          for cell, alignment in zip(cells, it.alignments)))

    return tag("div", tag("table", tag("caption", it.title) if captioned else (),
                          tag("thead", row("th", it.heading)),
                          tag("tbody", (row("td", cells) for cells in it.rows))), class_="scroll")


def panels(comparisons: Sequence[Comparison], chart: Callable[[Comparison], Markup],
           with_budget: bool = False) -> Markup:
    def panel(comparison: Comparison) -> Markup:
        workload = comparison.workload
        note = f"{workload.size:,}" + (f"; budget {workload.budget_mib} MiB" if with_budget else "")
        return tag("figure", tag("figcaption", tag("b", workload.name), f" {note}"),
                   chart(comparison))

    return tag("div", map(panel, comparisons), class_="panels")


def main_figure(comparisons: Sequence[Comparison]) -> Markup:
    """Drawn twice, since scaling it to a phone would shrink its text."""
    return tag("figure", tag("figcaption", tag("b", TITLE)),
               tag("div", speed_chart(comparisons, WIDE), class_="wide"),
               tag("div", speed_chart(comparisons, PANEL_WIDTH), class_="narrow"), class_="main")


def headline(run: Run) -> Iterator[Markup]:
    native = run.section(Section.NATIVE)
    means = [(f"over {rival}", mean) for rival, mean in mean_speedups(native).items()]
    means += [(f"over {BEST_PEER}, {how}", mean)
              for section, how in ((Section.COMPACT, "with compact words"),
                                   (Section.ONE_CORE, "on one core"))
              for mean in [*mean_speedups(run.section(section)).values()][:1]]
    for label, mean in means:
        yield tag("div", tag("b", tables.times(mean)), tag("span", label))


def chapters(run: Run) -> Iterator[Chapter]:
    native = run.section(Section.NATIVE)
    if native:
        yield Chapter(
            "Speed", "The best peer is the fastest collector that keeps a workload's memory "
            "budget, at its best setting. Thunkery runs at its defaults, and is told no budget. "
            "Means are geometric, and cover only the collector-bound workloads.",
            tag("div", main_figure(native), tag("div", headline(run), class_="tiles"),
                class_="lead"))
    summaries = [summary for section in (Section.NATIVE, Section.COMPACT, Section.ONE_CORE)
                 if (summary := tables.summary_table(run, section)).rows]
    if summaries:
        yield Chapter(
            "Time and memory", "Thunkery and the best peer are in bold. The dark end of Thunkery's "
            "bar is its collector, a thin line spans the fastest and slowest runs, and the dashed "
            "line is the budget. The CPU speed-up is over the peer that keeps the budget with the "
            "least CPU time.", [panels(native, cost_chart, with_budget=True),
                                (table(summary, captioned=True) for summary in summaries)])
    if (stalls := tables.stall_table(run)).rows:
        yield Chapter(
            "Stalls", "Each program reads the clock after every request, and a stall is the time "
            "between two readings. The idle loop only reads the clock, for as long as Thunkery "
            "ran, so its stalls are the machine's.", table(stalls))
    if (threads := tables.threads_table(run)).rows:
        yield Chapter("Threads", "Two mutators of one heap do twice the work of one.",
                      table(threads, captioned=True))
    if limited := run.section(Section.HEAP_LIMIT):
        best = {each.workload: each.best_peer for each in native}
        yield Chapter(
            "Heap limit", "Thunkery's time with max-heap at a multiple of the peak live data, from "
            "one run each. Under each limit is the resident memory that it took. The dashed line "
            "is the best peer, with its whole budget.",
            [panels(limited, lambda each: limit_chart(each, best.get(each.workload))),
             table(tables.limit_table(run), captioned=True)])
    if logged := run.section(Section.PAUSES):
        yield Chapter(
            "Pauses", "How many pauses had each length, by each collector's own log, in the run "
            "whose longest pause is the median. Both scales are logarithmic. GHC rounds to "
            "milliseconds. Boehm does most of its sweeping outside its pauses. OCaml's are not "
            "measured.", [panels(logged, pause_chart), table(tables.pause_table(run))])
    if held_out := run.section(Section.HELD_OUT):
        yield Chapter(
            "Held out", "Workloads of other shapes, which check that the collector is not tuned to "
            "the ones above. They are in no mean.",
            [main_figure(held_out), panels(held_out, cost_chart, with_budget=True),
             table(tables.summary_table(run, Section.HELD_OUT))])
    if tried := tables.workload_tables(run):
        yield Chapter("Every setting", "All that was tried on each workload, and how often it ran.",
                      [table(each, captioned=True) for each in tried])


def page(run: Run) -> str:
    title, parts = "Thunkery beside its peers", list(chapters(run))
    head = tag("head", tag("meta", charset="utf-8"),
               tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
               tag("meta", http_equiv="Content-Security-Policy", content=POLICY),
               tag("title", title), style("charts.css", "page.css"))
    header = tag("header", tag("h1", title), tag("p", conditions(run)),
                 tag("nav", (tag("a", part.title, href=f"#{part.anchor}") for part in parts)))
    sections = (tag("section", tag("h2", part.title), tag("p", part.introduction), part.content,
                    id=part.anchor) for part in parts)
    return "<!DOCTYPE html>\n" + tag("html", head, tag("body", header, tag("main", sections)),
                                     lang="en")
