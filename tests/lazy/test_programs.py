"""The programs of examples/lazy/programs, built as a user would build them."""

import re

from bench.lazy.answers import ANSWERS

from .support import HERE, LazyTest, run

PROGRAMS = HERE / "../../examples/lazy/programs"
# For verify, and for stress.
SIZES = {"primes": (5000, 20), "hamming": (50_000, 40), "queens": (9, 4), "e": (4000, 25),
         "leak": (50_000, 20), "ring": (10_000, 4)}


class ProgramsTest(LazyTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.programs = {source.stem: cls.build(source, flags="")
                        for source in PROGRAMS.glob("*.lazy")}

    def check_answers(self, options, column):
        for name, program in self.programs.items():
            with self.subTest(name):
                size = SIZES[name][column]
                self.assert_prints(run(program, size, options=options), f"{ANSWERS[name](size)}\n")

    def test_every_program_has_an_answer(self):
        self.assertEqual(self.programs.keys(), ANSWERS.keys())

    def test_answers_with_the_heap_verified(self):
        self.check_answers("verify", 0)

    def test_answers_with_a_collection_at_every_allocation(self):
        self.check_answers("verify,stress", 1)

    def test_the_lazy_split_runs_in_constant_memory(self):
        def peak_mib(size):
            done = run(self.programs["leak"], size, options="stats,workers=1")
            self.assertEqual(done.stdout, f"{ANSWERS['leak'](size)}\n")
            return float(re.search(r"([\d.]+) MiB peak memory", done.stderr)[1])

        # The longer front would take 69 MiB.
        self.assertEqual(peak_mib(3_000_000), peak_mib(100_000))
