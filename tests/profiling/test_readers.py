"""What profiled.cpp allocates, as each reader sees it."""

import json
import os
import shutil
from urllib.parse import unquote

from .readers import MIB, ReaderTest

PROFILED = os.environ["PROFILED"]
NAMES = ["two words", ") show (", '"quoted"', "<b>&amp;</b>", "back\\slash", "END_SAMPLE", "42",
         "100%", "(,)", "Map<a::b, c>(d)", "tab\there"]


class ProfileTest(ReaderTest):
    def assert_near(self, estimate, truth):
        self.assertAlmostEqual(estimate, truth, delta=truth * 0.05)

    def test_estimates_are_within_five_per_cent_at_the_default_rate(self):
        self.call(PROFILED, "sites", options="profile")
        allocated = self.pprof("allocated")
        for function, share in {"garbage": 2, "one_check_for_two": 4, "large": 3,
                                "pinned": 1}.items():
            with self.subTest(function):
                self.assert_near(allocated[f"profiled::{function}()"][1], share * 256 * MIB)
        self.assert_near(allocated["new Wide"][0], 3 * 256 * MIB)
        self.assert_near(self.pprof("closures")["new Small"][0], 3 * 256 * MIB / 16)
        self.assertFalse([name for name in allocated if "claim" in name or "absl" in name])

    def test_what_survives_and_what_made_the_peak(self):
        self.call(PROFILED, "sites", options="profile,profile-interval=16K")
        for measure in "survived", "peak":
            found = self.pprof(measure)
            self.assert_near(found["profiled::keeper()"][1], 64 * MIB)
            self.assertEqual(found["profiled::garbage()"][1], 0)

    def test_mutators_that_end_within_an_interval_are_counted(self):
        self.call(PROFILED, "threads", options="profile,profile-interval=20K")
        self.assert_near(self.pprof("allocated")["new Small"][0], 2000 * 1024 * 16)

    def test_a_recursion_does_not_make_a_path_for_each_sample(self):
        self.call(PROFILED, "trees", options="profile,profile-interval=4K")
        self.assertLess((self.folder / "thunkery.pprof").stat().st_size, 4000)

    def test_the_embedders_frames_and_names_stay_text(self):
        self.call(PROFILED, "names", *NAMES, options="profile,profile-interval=4K")
        found = self.pprof("allocated")
        for size, name in enumerate(NAMES, 1):
            with self.subTest(name):
                self.assert_near(found[f"new {name}"][0], size * MIB)
                self.assert_near(found[name][1], size * MIB)
        self.assertEqual(len(found), 2 * len(NAMES) + 1)
        self.assertIn("two words two words:7", self.pprof("allocated", "-lines"))


class CensusTest(ReaderTest):
    def test_it_is_exact_and_names_stay_text(self):
        names = [*NAMES, "new\nline"]
        program = shutil.copy(PROFILED, self.folder / 'a "job" )')
        self.call(program, "names", *names, options="census")
        samples = self.census()
        self.assertGreater(len(samples), 30)
        self.assertEqual(samples[-2], {name: size * MIB for size, name in enumerate(names, 1)}
                         | {"(stacks,tables)": 32 << 10})
        shown = {unquote(line) for line in self.chart().splitlines()}
        self.assertLessEqual({*names, 'a "job" )'}, shown)

    def test_the_interval_can_be_fixed(self):
        self.call(PROFILED, "names", "a", "b", "c", options="census,census-interval=1M")
        self.assertEqual([sum(sample.values()) // MIB for sample in self.census()],
                         [0, 1, 2, 3, 4, 5, 6, 0])


class TimelineTest(ReaderTest):
    def test_each_collection_has_its_phases_and_helpers_have_their_threads(self):
        program = shutil.copy(PROFILED, self.folder / os.fsdecode(b'a "name" \\ \xff'))
        self.call(program, "sites", options="timeline,log-json,workers=2")
        text = (self.folder / "thunkery.trace.json").read_text()
        log = list(map(json.loads, (self.folder / "thunkery.log.jsonl").read_text().splitlines()))
        collections = self.trace(text)["mutator"]
        self.assertEqual([each["args"] for each in collections], log)
        phases = {" ".join(part["name"] for part in each["parts"]) for each in collections}
        self.assertIn("condemn trace settle sweep", phases)
        events = json.loads(text)
        self.assertEqual(events[0]["args"]["name"], 'a "name" \\ \ufffd')
        self.assertEqual([event["args"]["bytes"] for event in events if event["name"] == "live"],
                         [line["live_bytes"] for line in log])

    def test_a_helper_shows_if_it_took_work(self):
        self.call(PROFILED, "trees", options="timeline,stats-json,workers=2,nursery=1M")
        steals = json.loads((self.folder / "thunkery.stats.json").read_text())["steals"]
        threads = self.trace((self.folder / "thunkery.trace.json").read_text())
        self.assertIn(len(threads.get("collector's helper", [])), range(steals > 0, steals + 1))


class EndingTest(ReaderTest):
    def test_exit_completes_every_file(self):
        self.call(PROFILED, "exit", options="profile,census,timeline,stats-json")
        allocated = json.loads((self.folder / "thunkery.stats.json").read_text())["allocated_bytes"]
        self.assertAlmostEqual(self.pprof("allocated")["main"][1], allocated, delta=MIB)
        self.assertIn("Fork", self.chart())
        self.assertTrue(self.trace((self.folder / "thunkery.trace.json").read_text()))

    def test_a_crash_leaves_the_census_and_the_timeline_so_far(self):
        self.call(PROFILED, "crash", options="census,timeline")
        self.assertIn("Fork", self.chart())
        self.assertTrue(self.trace((self.folder / "thunkery.trace.json").read_text() + "]"))

    def test_a_child_process_leaves_its_parents_file_alone(self):
        for scenario, files in ("fork", 1), ("exec", 2):
            self.call(PROFILED, scenario, options=f"stats-json={scenario}.json")
            own = json.loads((self.folder / f"{scenario}.json").read_text())
            self.assertEqual(own["allocated_bytes"], 2 * MIB)
            self.assertEqual(len(list(self.folder.glob(f"{scenario}*"))), files)
