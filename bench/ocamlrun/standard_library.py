"""How ocamlc.byte compiles the installed standard library, a file at a time."""

import shutil
from pathlib import Path

from ..compare.commands import output_of
from ..compare.errors import BenchError


def library_sources() -> list[Path]:
    return sorted(Path(output_of(["ocamlc", "-where"]).strip()).glob("*.ml"))


def compile_arguments(source: Path) -> list[str]:
    """What to give a runtime, in a directory that holds a copy of `source` and nothing else."""
    compiler = shutil.which("ocamlc.byte")
    if compiler is None:
        raise BenchError("ocamlc.byte is missing; it is in Debian's package `ocaml-nox`")
    # Stdlib cannot open itself, and names the other modules before they exist.
    own_flags = ["-nopervasives", "-no-alias-deps"] if source.stem == "stdlib" else []
    return [compiler, "-w", "-a", *own_flags, "-c", source.name]
