"""The language, and the machine under it."""

import re

from .support import COMPILER, HERE, LazyTest, run


class LanguageTest(LazyTest):
    def test_each_construct(self):
        source = HERE / "language.lazy"
        expected = "".join(re.findall(r"-- prints (.*\n)", source.read_text(encoding="utf-8")))
        program = self.build(source)
        for options in ("verify", "verify,stress=3"):
            with self.subTest(options):
                self.assert_prints(run(program, options=options), expected)

    def test_the_listing_in_the_readme_compiles(self):
        page = (HERE / "../../examples/lazy/README.md").read_text()
        done = run(COMPILER, "c", self.write(re.search(r"```haskell\n(.*?)```", page, re.S)[1]))
        self.assertEqual((done.stderr, done.returncode), ("", 0))

    def test_a_long_list_and_a_full_frame(self):
        names = [f"v{i}" for i in range(30)]
        source = self.write(
            f"add {' '.join(names)} = {' + '.join(names)}\n"
            f"main = putChar (add {'1 ' * 30} + [{', '.join(map(str, range(150)))}] !! 35)\n")
        self.assert_prints(run(self.build(source), options="verify,stress"), "A")


class MachineTest(LazyTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = cls.build(HERE / "machine.lazy")

    def check(self, name, options, answer):
        self.assert_prints(run(self.program, name, options=options), f"{answer}\n")

    def test_the_timer_preempts_a_loop_that_allocates_nothing(self):
        self.check("preempt", "verify", 1)

    def test_threads_wait_for_a_thunk_that_another_is_evaluating(self):
        self.check("share", "", 3 * sum(range(2_000_001)))

    def test_no_message_is_lost_or_repeated_among_preempted_senders(self):
        self.check("crowd", "", 8 * sum(range(50_001)))

    def test_recursion_is_bounded_only_by_memory(self):
        self.check("deep", "", sum(range(300_001)))
        self.assert_fails(run(self.program, "deep", options="max-heap=4M"), "exhausted")

    def test_a_caf_that_no_code_can_use_again_is_freed(self):
        self.check("stream", "max-heap=8M", 1_000_001)

    def test_a_caf_that_code_will_use_again_is_kept(self):
        self.check("table", "verify,stress", 2 + 2 * (1 + pow(2, 64 * 17, 7)))

    def test_errors_name_their_causes(self):
        for name, message in {
            "deadlock": "error: deadlock: every thread is waiting",
            "loop": "its own value",
            "guard": "machine.lazy:12:1: no pattern matches",
            "bind": "machine.lazy:49:3: no pattern matches",
            "error": "error: no good",
            "zero": "by zero",
            "sum": "expected an integer, but found nil",
            "if": "expected True or False, but found integer",
            "call": "is not a function",
            "field": "strict field",
            "bang": "strict let",
            "seq": "put off",
            "unused": "by zero",
            "range": "from -2147483648 to 2147483647, but found 2147483648",
            "index": "index out of range",
            "read": "'x', at offset 2, is not a digit",
            "functions": "functions cannot be compared",
        }.items():
            with self.subTest(name):
                self.assert_fails(run(self.program, name), message)
