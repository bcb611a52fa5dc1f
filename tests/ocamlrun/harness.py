"""Compiles the programs with ocamlc, and runs them on either runtime."""

import functools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

OURS = os.environ["THUNKERY_OCAMLRUN"]
REFERENCE = "ocamlrun"
PROGRAMS = Path(__file__).with_name("programs")

_scratch = tempfile.TemporaryDirectory()


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str = ""


def new_directory() -> Path:
    return Path(tempfile.mkdtemp(dir=_scratch.name))


@functools.cache
def build_directory() -> Path:
    directory = shutil.copytree(PROGRAMS, new_directory(), dirs_exist_ok=True)
    for command in ("ocamllex -q lexer.mll", "ocamllex -q words.mll", "ocamlyacc parser.mly",
                    "ocamlc -a -o support.cma show.ml parser.mli parser.ml lexer.ml words.ml"):
        subprocess.run(command.split(), cwd=directory, check=True)
    return Path(directory)


@functools.cache
def bytecode(name: str) -> Path:
    subprocess.run(["ocamlc", "-o", name, "support.cma", f"{name}.ml"], cwd=build_directory(),
                   check=True)
    return build_directory() / name


def environment(options: str = "", parameters: str = "") -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "GREETING": "hello", "THUNKERY_OPTIONS": options,
            "OCAMLRUNPARAM": parameters}


def run(runtime: str, arguments: Sequence[str | Path], options: str = "", parameters: str = "",
        given: bytes = b"typed\n", directory: Path | None = None) -> Outcome:
    """The native stack is small, so that a handler that does not end in a jump overflows it."""
    done = subprocess.run(["prlimit", f"--stack={512 << 10}", runtime, *arguments], input=given,
                          cwd=directory or new_directory(), env=environment(options, parameters),
                          capture_output=True, timeout=30)
    return Outcome(done.returncode, done.stdout.decode("latin-1"), done.stderr.decode("latin-1"))
