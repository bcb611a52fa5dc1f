"""Builds the peers that CMake does not, and asks each program for its version."""

import hashlib
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .commands import output_of, version_of
from .errors import BenchError
from .toolchains import GO, JAVA, OCAML, ROOT

SOURCES = ROOT / "bench/peers"
OUTPUT = ROOT / "build/peers"
CMAKE_OUTPUT = ROOT / "build/release/bin"


@dataclass(frozen=True)
class Built:
    path: Path
    version: str

    @property
    def major_version(self) -> int:
        return int(self.version.partition(".")[0])


def compile_if_stale(source: Path, command: Sequence[str], version: str, product: Path) -> Built:
    """Runs `command` beside `product`, on a copy of `source`: compilers litter around it."""
    directory = product.parent
    stamp = directory / "stamp"
    inputs = hashlib.sha256(repr((source.read_bytes(), command, version)).encode()).hexdigest()
    if not (product.exists() and stamp.exists() and stamp.read_text() == inputs):
        print(f"Building {source.name}", file=sys.stderr)
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        shutil.copy(source, directory)
        output_of(command, directory)
        stamp.write_text(inputs)
    return Built(product, version)


@cache
def ocaml(program: str) -> Built:
    compiler = OCAML.compiler("ocamlopt")
    clock = ["-I", "+unix", "unix.cmxa"] if program == "latency" else []
    command = [*compiler, "-unsafe", "-inline", "200", *clock, f"{program}.ml", "-o", program]
    return compile_if_stale(SOURCES / f"{program}.ml", command, version_of(*compiler, "-version"),
                            OUTPUT / f"ml-{program}" / program)


@cache
def ghc(program: str, *flags: str) -> Built:
    command = ["ghc", "-O2", "-rtsopts", *flags, f"{program}.hs", "-o", program]
    return compile_if_stale(SOURCES / f"{program}.hs", command,
                            version_of("ghc", "--numeric-version"),
                            OUTPUT / f"hs-{program}{''.join(flags)}" / program)


@cache
def java(program: str) -> Built:
    return compile_if_stale(SOURCES / f"{program}.java",
                            [*JAVA.compiler("javac"), f"{program}.java"],
                            version_of(JAVA.runtime(), "--version"),
                            OUTPUT / f"java-{program}" / f"{program}.class")


@cache
def go(program: str) -> Built:
    compiler = GO.compiler("go")
    return compile_if_stale(SOURCES / f"{program}.go",
                            [*compiler, "build", "-o", program, f"{program}.go"],
                            version_of(*compiler, "version"), OUTPUT / f"go-{program}" / program)


def cmake_program(name: str) -> Path:
    path = CMAKE_OUTPUT / name
    if not os.access(path, os.X_OK):
        raise BenchError(f"{path} is not built; run ./dev bench")
    return path


@cache
def cmake_peer(name: str) -> Built:
    path = cmake_program(name)
    return Built(path, version_of(str(path), "--version"))
