"""Runs a copy of ./dev on a made-up machine, whose PATH has no real apt, sudo or build tool."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
REAL_PROGRAMS = "awk bash cat dirname env true".split()
FAKE_PROGRAMS = "apt-get clang cmake ctest dpkg-query id npm nproc sudo".split()


class MachineTest(unittest.TestCase):
    """Every package is installed until a test says otherwise."""

    def setUp(self):
        self.machine = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.machine)
        for folder in "bin", "installed", "removed":
            (self.machine / folder).mkdir()
        for name in REAL_PROGRAMS:
            (self.machine / "bin" / name).symlink_to(shutil.which(name))
        for name in FAKE_PROGRAMS:
            (self.machine / "bin" / name).symlink_to(HERE / "fake_program")
        shutil.copy(HERE.parents[1] / "dev", self.machine)
        self.write("lists")

    def write(self, name, text=""):
        (self.machine / name).parent.mkdir(parents=True, exist_ok=True)
        (self.machine / name).write_text(text)

    def lack(self, package, brings="", removes="", removes_late=""):
        """A simulation does not show the removal of `removes_late`, but installing does it."""
        self.write(f"missing/{package}")
        self.write(f"brings/{package}", brings)
        self.write(f"removes/{package}", removes)
        self.write(f"removes-late/{package}", removes_late)

    def dev(self, *arguments, succeeds=True, user_id=1000):
        """Returns what it said, having checked that it removed no package."""
        self.write("calls")
        done = subprocess.run(["bash", self.machine / "dev", *arguments], text=True,
                              capture_output=True, timeout=120,
                              env={"PATH": str(self.machine / "bin"), "MACHINE": str(self.machine),
                                   "USER_ID": str(user_id)})
        self.assertEqual(done.returncode == 0, succeeds, done.stderr)
        self.assertEqual(self.packages("removed"), [])
        return done.stderr

    def packages(self, state):
        return sorted(path.name for path in (self.machine / state).iterdir())

    def calls(self, start):
        lines = (self.machine / "calls").read_text().splitlines()
        return [line for line in lines if line.startswith(start)]


class PackagesTest(MachineTest):
    def test_nothing_is_asked_or_said_when_nothing_is_missing(self):
        self.assertEqual(self.dev("test"), "")
        self.assertEqual(self.calls(("apt-get", "sudo")), [])

    def test_it_names_all_that_it_installs_and_updates_once(self):
        (self.machine / "lists").unlink()
        self.lack("cmake", brings="cmake-data")
        self.lack("libunwind-dev", brings="liblzma-dev")
        said = self.dev("test")
        self.assertIn("installing or upgrading cmake-data cmake\n", said)
        self.assertIn("installing or upgrading liblzma-dev libunwind-dev\n", said)
        self.assertEqual(self.packages("installed"), ["cmake", "libunwind-dev"])
        self.assertEqual(len(self.calls("sudo apt-get update")), 1)

    def test_it_stops_if_a_needed_package_would_remove_another(self):
        self.lack("cmake", removes="their-cmake their-ide")
        for has_lists in True, False:
            with self.subTest(has_lists=has_lists):
                if not has_lists:
                    (self.machine / "lists").unlink()
                self.assertIn("cmake, because apt would remove their-cmake their-ide",
                              self.dev("test", succeeds=False))
                self.assertEqual(self.packages("installed"), [])
                self.assertEqual(self.calls("cmake"), [])

    def test_a_removal_that_the_simulation_did_not_show_is_refused_too(self):
        self.lack("cmake", removes_late="their-cmake")
        self.dev("test", succeeds=False)
        self.assertEqual(self.packages("installed"), [])

    def test_libunwind_gives_way_to_llvms_and_the_rest_is_installed(self):
        self.lack("cmake")
        self.lack("libunwind-dev", removes="libc++-dev libunwind-14-dev")
        said = self.dev("test")
        self.assertIn("apt would remove libc++-dev libunwind-14-dev", said)
        self.assertIn("going on without libunwind-dev", said)
        self.assertEqual(self.packages("installed"), ["cmake"])
        self.assertEqual(len(self.calls("ctest")), 1)
        self.dev("test")
        self.assertEqual(self.calls("sudo"), [])

    def test_libunwind_is_optional_whyever_it_cannot_be_had(self):
        self.lack("libunwind-dev")
        for obstacle in "unknown/libunwind-dev", "no-password":
            with self.subTest(obstacle):
                self.write(obstacle)
                self.assertIn("going on without libunwind-dev", self.dev("test"))
                (self.machine / obstacle).unlink()

    def test_a_needed_package_that_apt_does_not_know_is_an_error(self):
        self.lack("cmake")
        self.write("unknown/cmake")
        self.assertIn("Unable to locate package cmake", self.dev("test", succeeds=False))

    def test_only_root_can_do_without_sudo(self):
        self.lack("cmake")
        (self.machine / "bin/sudo").unlink()
        self.assertIn("run as root: apt-get install --no-remove cmake",
                      self.dev("test", succeeds=False))
        self.dev("test", user_id=0)
        self.assertEqual(self.packages("installed"), ["cmake"])

    def test_another_distribution_is_told_what_to_install(self):
        (self.machine / "bin/dpkg-query").unlink()
        self.assertRegex(self.dev("test"), "install the likes of these yourself: .*libabsl-dev")
        self.assertEqual(self.calls("apt-get"), [])


class TestCommandsTest(MachineTest):
    def test_test_has_one_tree_and_none_of_the_other_tools(self):
        for package in "clang gdb ghc graphviz libbenchmark-dev ocaml-nox spin valgrind".split():
            self.lack(package)
        self.dev("test", "-R", "Pool")
        self.assertEqual(self.packages("installed"), [])
        self.assertIn("-DTHUNKERY_PROGRAMS=OFF", self.calls("cmake --preset")[0])
        self.assertEqual(self.calls(("ctest", "npm")),
                         ["ctest --preset release --label-regex library -R Pool"])

    def test_a_tree_that_has_the_programs_keeps_them(self):
        self.write("build/release/build.ninja")
        self.dev("test")
        self.assertNotIn("THUNKERY_PROGRAMS", "".join(self.calls("cmake")))

    def test_test_all_runs_everything_or_what_test_leaves(self):
        sanitized = ["ctest --preset sanitize", "ctest --preset threads"]
        self.dev("test-all")
        self.assertIn("-DTHUNKERY_PROGRAMS=ON", self.calls("cmake --preset release")[0])
        self.assertEqual(self.calls("ctest"), ["ctest --preset release", *sanitized])
        self.dev("test-all", "--rest")
        self.assertEqual(self.calls("ctest"),
                         ["ctest --preset release --label-exclude library", *sanitized])


if __name__ == "__main__":
    unittest.main()
