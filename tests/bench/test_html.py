import unittest
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

from bench.compare.html.page import page
from bench.compare.html.speed_chart import standalone_speed_chart
from bench.compare.sections import Section

from .fakes import full_run

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = "<script>\"&'</svg>]]>"


class Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.elements: list[str] = []
        self.attributes: list[tuple[str, str | None]] = []
        self.texts: list[str] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.append(tag)
        self.attributes += attrs

    def handle_data(self, data: str) -> None:
        self.texts.append(data)

    def values(self, *names: str) -> list[str | None]:
        return [value for name, value in self.attributes if name in names]


class HtmlTest(unittest.TestCase):
    def test_refers_to_nothing_but_its_own_chapters(self) -> None:
        parsed = Page(page(full_run()))
        chapters = ["speed", "time-and-memory", "stalls", "threads", "heap-limit", "pauses",
                    "held-out", "every-setting"]
        self.assertEqual(parsed.values("id"), chapters)
        self.assertEqual(parsed.values("href", "src"), [f"#{name}" for name in chapters])
        self.assertNotRegex("".join(parsed.texts), r"url\(|@import")

    def test_text_from_outside_stays_text(self) -> None:
        run = full_run(peer=f"GHC {HOSTILE}", failure=f"exhausted {HOSTILE}", cpu=f"\x1b{HOSTILE}",
                       other=HOSTILE)
        parsed = Page(page(run))
        self.assertEqual(parsed.elements, Page(page(full_run())).elements)
        self.assertIn(f"GHC {HOSTILE}", parsed.texts)
        self.assertIn(f"Time and memory on {HOSTILE}", parsed.values("aria-label"))
        for document in (page(run), standalone_speed_chart(run)):
            self.assertIn(f"\ufffd{HOSTILE}", "".join(ElementTree.fromstring(document).itertext()))

    def test_each_section_can_be_reported_alone(self) -> None:
        for section in Section:
            with self.subTest(section):
                run = full_run()
                alone = [replace(each, results=[
                    replace(result, contender=replace(result.contender, sections={section}))
                    for result in each.results]) for each in run.section(section)]
                self.assertTrue(Page(page(replace(run, comparisons=alone))).values("id"))

    def test_the_main_chart_puts_each_peer_at_its_ratio(self) -> None:
        chart = ElementTree.fromstring(standalone_speed_chart(full_run()))
        self.assertEqual(chart.tag, f"{SVG}svg")
        self.assertEqual(chart.get("aria-label"),
                         "Speed-up over the best peer: trees 3.00×, map 3.00×")
        ticks = {text.text: float(text.attrib["x"]) for text in chart.iter(f"{SVG}text")}
        java = next(marker for marker in chart.iter(f"{SVG}path")
                    if marker.findtext(f"{SVG}title") == "Java 17: 2.00 s, 2.00×")
        self.assertTrue(java.attrib["d"].startswith(f"M{ticks['2×']:.1f},"))
        self.assertIn("hollow", java.attrib["class"])

    def test_cpu_time_stands_beside_wall_time(self) -> None:
        self.assertLessEqual({"our wall / CPU s", "1.00 / 2.00"}, set(Page(page(full_run())).texts))

    def test_pauses_are_counted_in_doubling_bins(self) -> None:
        chart = next(each for each in ElementTree.fromstring(page(full_run())).iter(f"{SVG}svg")
                     if each.get("aria-label") == "Pauses on trees")
        labels = [text.text for text in chart.iter(f"{SVG}text")]
        self.assertEqual(labels[:4], ["Thunkery", "longest 100.0 ms", "1", "2"])
        self.assertEqual(labels[6:11], ["GHC 9", "longest 400.0 ms", "2", "1", "1"])
