"""The numbers in a document. Each is certified, or else left out."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from symufa._derivation import ranges
from symufa._errors import Error
from symufa._export.documents.notation import digits, tidy
from symufa._inverse.values import certify
from symufa._limits import OutOfTime, TooLarge, time_limit
from symufa._search.points import inside, simplest
from symufa._search.prover import Stuck
from symufa._terms.box import Box, Interval
from symufa._terms.term import Term, make, num
from symufa._terms.text import decimal_text
from symufa._terms.tokens import read_decimal
from symufa._terms.unfold import unfold

_SECONDS = 5.0  # for one number, and as much again for each thousand digits
_BOUND_DIGITS = 4
WORKED_DIGITS = 15


def rounded(constant: Term, count: int) -> Term | None:
    """A constant, correctly rounded to that many digits, if they can be certified."""
    try:
        with time_limit(_SECONDS * (1 + count / 1000)):
            text = certify(unfold(constant), count).text(count)
    except (Error, OutOfTime, TooLarge):
        return None
    return None if text.startswith("[") else digits("0" if text.startswith("0e") else text)


def evaluation(constant: Term, count: int) -> tuple[str, Term] | None:
    """("=", the number) for a short rational, or else ("~", its digits)."""
    core = unfold(constant)
    if core.op == "num" and core.value.height_bits() < 24:
        return "=", tidy(core)
    figures = rounded(core, count)
    if figures is None:
        return None
    read = read_decimal(figures.value, 100) if figures.op == "digits" else None
    return "=" if read and core.op == "num" and read[0] == core.value else "~", figures


def outward(term: Term, box: Box) -> Interval:
    """An interval with short decimal ends that holds each value of a formula on the box."""
    ends = []
    for side, end in zip((-1, 1), ranges.bounds(unfold(term), box), strict=True):
        short = None if end is None else ranges.rounded(end, side, _BOUND_DIGITS)
        plain = short is not None and len(decimal_text(short)) < 14
        ends.append(make("decimal", value=short) if plain else None)
    return Interval(ends[0], ends[1], ends[0] is None, ends[1] is None)


def sample_points(box: Box) -> Iterator[dict[str, Term]]:
    """A few points of the box with simple coordinates, the most central first."""
    with suppress(Stuck):
        for percent in (50, 70, 30, 88):
            point = {}
            for name, side in box.items():
                low, high = (inside(side, fmpq(percent + step, 100)) for step in (-7, 7))
                point[name] = low if side.is_point else num(simplest(low.value, high.value))
            yield point
