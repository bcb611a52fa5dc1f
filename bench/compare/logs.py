"""Reads what each collector says of its own pauses."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Log:
    collector_s: float
    longest_pause_s: float
    pauses: tuple[tuple[float, int], ...]  # Seconds and how many took that long, shortest first.
    # Only Thunkery gives these.
    allocated_mib: float = 0
    peak_live_mib: float = 0
    peak_footprint_mib: float = 0

    @property
    def pause_count(self) -> int:
        return sum(count for _, count in self.pauses)

    def percentile_s(self, fraction: float) -> float:
        left = fraction * self.pause_count
        for seconds, count in self.pauses:
            left -= count
            if left <= 0:
                return seconds
        return 0


def log_of(pauses_s: Iterable[float]) -> Log:
    counts = Counter(pauses_s)
    return Log(sum(counts.elements()), max(counts, default=0), tuple(sorted(counts.items())))


def thunkery(text: str) -> Log:
    """The option stats-json."""
    stats = json.loads(text)
    counts: Counter[float] = Counter()
    for pauses in (stats["minor_pauses"], stats["major_pauses"]):
        for bound_ns, count in pauses["histogram"]:
            counts[min(bound_ns, pauses["longest"]) / 1e9] += count
    return Log(stats["collection_time"] / 1e9, stats["longest_pause"] / 1e9,
               tuple(sorted(counts.items())),
               *(stats[f"{name}_bytes"] / (1 << 20)
                 for name in ("allocated", "peak_live", "peak_footprint")))


def ghc(text: str) -> Log:
    """+RTS -S, which rounds to milliseconds. The fifth column is the elapsed time."""
    return log_of(map(float, re.findall(r"^ *(?:[\d.]+ +){4}([\d.]+) .*\(Gen: +\d+\)", text, re.M)))


def java(text: str) -> Log:
    """-Xlog:gc"""
    return log_of(float(ms) / 1e3 for ms in re.findall(r" Pause .* ([\d.]+)ms$", text, re.M))


def boehm(text: str) -> Log:
    """GC_PRINT_STATS. Most sweeping is done later, by the allocator, and is in no pause."""
    return log_of(int(ms) / 1e3 + int(ns) / 1e9
                  for ms, ns in re.findall(r"Complete collection took (\d+) ms (\d+) ns", text))
