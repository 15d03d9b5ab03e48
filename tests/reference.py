"""Core terms evaluated with mpmath alone, as an independent check on everything else."""

import math

from mpmath import mp

from symufa._terms.box import Box, Interval
from symufa._terms.parser import parse_formula, parse_interval
from symufa._terms.unfold import unfold


class Undefined(ArithmeticError):
    """The term has no real value at this point."""


FUNCTIONS = {
    "add": lambda *parts: mp.fsum(parts),
    "mul": lambda *parts: math.prod(parts),
    "pow": lambda u, p: u**p,
    "min": min,
    "max": max,
    "abs": abs,
    "cbrt": lambda u: mp.sign(u) * mp.cbrt(abs(u)),
    "lambertwm1": lambda u: mp.lambertw(u, -1),
}


def value(term, point=None):
    """The value at the current mpmath precision. `point` maps names to mpf."""
    known = {}

    def walk(node):
        if node not in known:
            try:
                result = step(node)
            except (ValueError, ZeroDivisionError) as error:
                raise Undefined from error
            if (isinstance(result, mp.mpc) and result.imag) or not mp.isfinite(result):
                raise Undefined
            known[node] = result.real
        return known[node]

    def step(node):
        if node.op == "num":
            return rational(node.value)
        if node.op == "var":
            return point[node.value]
        if node.op == "pi":
            return +mp.pi
        if node.op == "root":
            g, *ends = node.value
            return mp.findroot(lambda t: value(g, {"t": t}), [rational(end) for end in ends])
        if node.op == "select":
            return walk(node.args[2 + int(mp.sign(walk(node.args[0])))])
        if node.op == "polygamma":
            return mp.psi(node.value, walk(node.args[0]))
        return (FUNCTIONS.get(node.op) or getattr(mp, node.op))(*map(walk, node.args))

    return walk(term)


def rational(number):
    return mp.mpf(int(number.p)) / int(number.q)


def from_arb(number):
    """An exact arb, perhaps infinite, as an mpf."""
    if not number.is_finite():
        return mp.inf if number > 0 else -mp.inf
    return mp.make_mpf(number._mpf_)


def term(text):
    return unfold(parse_formula(text, (), short_names=True))


def interval(text):
    *ends, low_open, high_open = parse_interval(text)
    low, high = (None if isinstance(end, int) else unfold(end) for end in ends)
    return Interval(low, high, low_open, high_open)


def box(**sides):
    return Box({name: interval(text) for name, text in sides.items()})
