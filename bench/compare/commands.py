"""Runs the compilers and other tools whose output is needed but not timed."""

import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .errors import BenchError


def output_of(command: Sequence[str], directory: Path | None = None) -> str:
    try:
        done = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}; "
                         "./dev bench installs and builds what it needs") from error
    if done.returncode != 0:
        raise BenchError(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


def version_of(*command: str) -> str:
    found = re.search(r"\d+(\.\d+)*", output_of(command))
    if found is None:
        raise BenchError(f"{shlex.join(command)} printed no version")
    return found.group()
