"""Writes the heap fuzzer's first inputs, the same each time, into the folder that is named."""
import random
import sys
from pathlib import Path

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
for seed in range(24):
    (folder / str(seed)).write_bytes(random.Random(seed).randbytes(1024 * (1 + seed % 4)))
