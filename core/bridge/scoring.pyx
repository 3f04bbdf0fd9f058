"""Law 77's scores and Law 78's international matchpoints."""

from trickwise.core.errors import UsageError

from trickwise.core.bridge.auction cimport NOTRUMP
from trickwise.core.hand cimport HEARTS


# The least difference in points that is worth 1, 2, ... 24 IMPs.
cdef int[24] IMP_STEPS = [
    20, 50, 90, 130, 170, 220, 270, 320, 370, 430, 500, 600,
    750, 900, 1100, 1300, 1500, 1750, 2000, 2250, 2500, 3000, 3500, 4000,
]


cdef inline int penalty(int down, int doubled, bint vulnerable) noexcept nogil:
    if not doubled:
        return down * (100 if vulnerable else 50)
    if vulnerable:
        return doubled * (300 * down - 100)
    return doubled * (200 * down - 100 + 100 * max(0, down - 3))


cdef int contract_score(
    int level, int strain, int doubled, bint vulnerable, int tricks
) noexcept nogil:
    cdef int over = tricks - 6 - level
    if over < 0:
        return -penalty(-over, doubled, vulnerable)
    cdef int trick_value = 30 if strain >= HEARTS else 20
    cdef int score = (level * trick_value + (10 if strain == NOTRUMP else 0)) << doubled
    if score >= 100:
        score += 500 if vulnerable else 300
    else:
        score += 50
    if level == 6:
        score += 750 if vulnerable else 500
    elif level == 7:
        score += 1500 if vulnerable else 1000
    if doubled:
        return score + doubled * (50 + over * (200 if vulnerable else 100))
    return score + over * trick_value


cdef int imps_for(int difference) noexcept nogil:
    cdef int step, won = 0, size = abs(difference)
    for step in range(24):
        won += size >= IMP_STEPS[step]
    return won if difference > 0 else -won


def check_vulnerable(vulnerable):
    """A board's vulnerability is text, which would count as true even if it is "None"."""
    if isinstance(vulnerable, str):
        raise UsageError(f"vulnerable is True or False for declarer, not {str(vulnerable)!r}")


def declarer_score(int level, int strain, int doubled, vulnerable, tricks):
    check_vulnerable(vulnerable)
    if tricks not in range(14):
        raise UsageError(f"declarer wins 0 to 13 tricks, not {tricks!r}")
    return contract_score(level, strain, doubled & 3, vulnerable, tricks)


def imps(difference):
    """The IMPs for a difference in points, with its sign."""
    return imps_for(max(-10_000, min(difference, 10_000)))
