"""Decides which contenders run again after the first round, which tries every setting."""

from .contender import Role
from .results import Comparison, Result

# A peer's setting could still prove the best if it is within this factor of the best so far.
CLOSE = 1.25
# A setting that is there only for its stalls is not repeated if a run takes longer than this.
SLOW_S = 12

EXPLANATION = (f"A peer's setting is repeated only while it is within {CLOSE}× of the best peer's "
               f"wall time, or uses the least CPU time, or is meant for short stalls and takes "
               f"under {SLOW_S} s. The others ran fewer times.")


def is_in_contention(part: Comparison, result: Result) -> bool:
    if not part.within_budget(result):
        return False
    return (result.wall_s <= CLOSE * min(peer.wall_s for peer in part.eligible_peers)
            or result is part.thriftiest_peer)


def matters(comparison: Comparison, result: Result) -> bool:
    """Returns whether another run of `result` could change a figure that the report leads with."""
    contender = result.contender
    if contender.role is not Role.PEER:
        return contender.role is not Role.BASELINE
    if contender.for_stalls and result.wall_s < SLOW_S:
        return True
    return any(is_in_contention(comparison.part(section), result)
               for section in contender.sections if section.covers(comparison.workload))
