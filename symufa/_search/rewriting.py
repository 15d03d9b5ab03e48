"""Strategies that use exact algebra on a sign goal. Each gives a theorem, or None."""

from collections import defaultdict
from collections.abc import Iterator

from symufa._algebra import polynomials as poly
from symufa._algebra.normal import algebra_on, multiplied_out, simplified
from symufa._algebra.polynomials import UNIT, Poly
from symufa._algebra.quotients import Form
from symufa._enclosure.bounds import constant_span, enclose, signs
from symufa._enclosure.intervals import MONOTONE
from symufa._enclosure.program import exactly
from symufa._kernel.signs import ANY
from symufa._kernel.statements import Sign
from symufa._kernel.theorem import Step, Theorem
from symufa._search.descent import lowest_point
from symufa._search.points import generic_point, rough_sign
from symufa._search.prover import Prover, closes
from symufa._terms.box import Box, Interval
from symufa._terms.domain import ALLOWED, MIRRORED, evaluated
from symufa._terms.term import (
    Term,
    add,
    factors,
    is_integer,
    make,
    mul,
    num,
    replace,
    subterms,
    summands,
    var,
)

_Part = tuple[Term, int]


def size_of(term: Term) -> int:
    return len(subterms(term))


def normal_form(prover: Prover, goal: Sign) -> Form:
    prover.spend(2 + size_of(goal.term) // 12)
    return algebra_on(goal.box).form(goal.term)


def _written_factors(term: Term) -> list[_Part]:
    parts = []
    for part in factors(term):
        whole = part.op == "pow" and is_integer(part.args[1]) and part.args[1].value != 0
        parts.append((part.args[0], int(part.args[1].value.p)) if whole else (part, 1))
    return parts


def _factors_of(form: Form) -> list[_Part]:
    scale, parts = 1, []
    for p, way in ((form.top, 1), (form.bottom, -1)):
        unit, shift, found = poly.factor(p)
        scale *= unit**way
        for atom, e in shift:
            whole = type(e) is int and atom.op != "exp"
            parts.append((atom, int(e) * way) if whole else (poly.monomial_term(((atom, e),)), way))
        parts += [(poly.to_term(part), n * way) for part, n in found]
    return [(num(scale), 1), *parts]


def signed_product(goal: Sign, parts: list[_Part]) -> tuple[tuple[Term, int, str], ...] | None:
    """The relation to ask of each factor, going by its sign at one point."""
    point, strict = generic_point(goal.box), not ALLOWED[goal.relation] & 2
    signed, negative, loose = [], False, []
    for term, n in parts:
        known = signs(term, goal.box)
        for atom in goal.given:
            known &= ALLOWED[atom.relation] if atom.term is term else 7
        if known == 2 and n > 0:
            return tuple((t, k, "==" if t is term else ANY if k > 0 else "!=") for t, k in parts)
        if n % 2 == 0 or goal.relation == "!=":
            signed.append((term, n, "!=" if strict or n < 0 else ANY))
            continue
        sign = 1 if not known & 1 else -1 if not known & 4 else rough_sign(term, point)
        if not sign:
            return None
        if known & 1 and known & 4:
            loose.append(len(signed))
        negative ^= sign < 0
        signed.append((term, n, (">" if sign > 0 else "<") + "=" * (not strict and n > 0)))
    if goal.relation != "!=" and negative != (goal.relation[0] == "<"):
        if not (goal.given and loose):
            return None
        term, n, relation = signed[loose[-1]]  # The point may lie outside the region.
        signed[loose[-1]] = term, n, MIRRORED[relation]
    return tuple(signed)


def _is_progress(parts: list[_Part], term: Term) -> bool:
    varying = [(t, n) for t, n in parts if t.variables]
    return len(varying) != 1 or varying[0][1] != 1 or term.op == "mul"


def as_written(prover: Prover, goal: Sign) -> Theorem | None:
    """The signs of the factors that the term already has."""
    parts = _written_factors(goal.term)
    signed = signed_product(goal, parts) if parts != [(goal.term, 1)] else None
    return signed and prover.by(goal, "product", signed)  # type: ignore[return-value]


def factorings(prover: Prover, goal: Sign) -> Iterator[list[_Part]]:
    """Ways to write the term as a product that is simpler than it is."""
    form = normal_form(prover, goal)
    if not form.top:
        yield [(num(0), 1)]
        return
    parts = _factors_of(form)
    core = next((t for t, _ in parts if t.variables), None)
    fresh = core is not goal.term and size_of(form.term()) < 0.8 * size_of(goal.term)
    if _is_progress(parts, goal.term) or fresh:
        yield parts
    if (expanded := multiplied_out(goal.term, goal.box)) and len(expanded[1].top) <= 40:
        other = _factors_of(expanded[1]) if expanded[1].top else [(num(0), 1)]
        counts = [sum(abs(n) for t, n in p if t.variables and n > 0) for p in (other, parts)]
        if counts[0] > counts[1] or len(expanded[1].top) < len(form.top):
            yield other


def factor(prover: Prover, goal: Sign) -> Theorem | None:
    """The signs of the factors of the normal form."""
    for parts in factorings(prover, goal):
        if signed := signed_product(goal, parts):
            return prover.by(goal, "product", signed)
    return None


def by_condition(prover: Prover, goal: Sign) -> Theorem | None:
    """The term is a multiple of a condition's term, or, under an equation, loses a variable."""
    algebra = algebra_on(goal.box)
    form = normal_form(prover, goal)
    for index, (u, relation) in enumerate(goal.given):
        condition = algebra.form(u)
        if not condition.top or u is goal.term:
            continue
        if relation == "==":
            for name in sorted(u.variables & goal.term.variables):
                slope = condition.top.get(((var(name), 1),))
                if slope and name not in simplified(u - var(name) * slope, goal.box).variables:
                    step = goal, "eliminate", index, name, num(1 / slope)
                    if theorem := prover.attempt(60, _eliminated, prover, step):
                        return theorem
        ratio = algebra.mul(form, algebra.invert(condition))
        if ratio.top and len(ratio.bottom) <= len(form.bottom):
            signed = signed_product(goal, [(ratio.term(), 1), (u, 1)])
            if signed and (theorem := prover.attempt(60, prover.by, goal, "product", signed)):
                return theorem
    return None


def _eliminated(prover: Prover, step: tuple[Sign, str, int, str, Term]) -> Theorem:
    outer = Step(*step)
    need: Sign = outer.needs[0]  # type: ignore[assignment]
    if theorem := closes(need, "identity"):
        return outer.conclude([theorem])
    return outer.conclude(
        [prover.by(need, "product", ((simplified(need.term, need.box), 1, need.relation),))]
    )


def strip_function(prover: Prover, goal: Sign) -> Theorem | None:
    """f(a) - f(b) for a monotone f; and logarithms of both sides, where they are products."""
    if goal.term.op == "add" and len(goal.term.args) == 2:
        for a, minus_b in (goal.term.args, goal.term.args[::-1]):
            b = -minus_b
            if a.op == b.op and a.op in MONOTONE:
                return prover.by(goal, "strip", a.op, a.args[0], b.args[0])
    form = normal_form(prover, goal)
    sides = sorted(form.top.items(), key=lambda item: item[1] < 0)
    if form.bottom is not UNIT or len(sides) != 2 or sides[0][1] * sides[1][1] > 0:
        return None
    if not any(
        a.op == "exp" and a.args[0].op != "var" and a.variables for a in poly.atoms(form.top)
    ):
        return None
    a, b = (make("log", poly.to_term({m: abs(c)})) for m, c in sides)
    return prover.by(goal, "strip", "exp", simplified(a, goal.box), simplified(b, goal.box))


def fresh_name(box: Box) -> str:
    return next(name for k in range(len(box) + 1) if (name := f"_{k}") not in box)


def range_of(term: Term, box: Box) -> Interval:
    """An interval with rational ends that holds the term's values, open where bounds show it."""
    low, high, _ = enclose(term, box)
    ends = [None if (x := exactly(end)) is None else num(x) for end in (low, high)]
    if not (
        term.variables
        and any(
            not side.low or not side.high or side.low_open or side.high_open
            for side in box.values()
        )
    ):
        return Interval(ends[0], ends[1], ends[0] is None, ends[1] is None)
    missed = [end is None or not signs(term - end, box) & 2 for end in ends]
    return Interval(ends[0], ends[1], missed[0], missed[1])


def shared_subterm(prover: Prover, goal: Sign) -> Theorem | None:
    """Name a subterm through which alone some variables act."""
    name = fresh_name(goal.box)
    calls = [n for n in evaluated(goal.term) if n.variables and n.op not in ("add", "mul", "var")]
    for inner in list(dict.fromkeys(n.args[0] for n in reversed(calls)))[:6]:
        if inner.op == "var" or size_of(inner) > 60:
            continue
        prover.spend(2)
        outer = replace(goal.term, {inner: var(name)})
        values = range_of(inner, goal.box)
        if inner.op == "add" and outer.variables & inner.variables:
            first = max((p for p in inner.args if p.variables), key=size_of)
            scale, core = factors(first)[0], mul(*factors(first)[1:])
            scale, core = (scale, core) if scale.op == "num" else (num(1), first)
            rest = add(*(p for p in inner.args if p is not first))
            outer = replace(outer, {core: (var(name) - rest) / scale})
            outer = simplified(outer, goal.box.with_side(name, values))
        lost = goal.term.variables - outer.variables
        if len(lost) > 1 or (lost and size_of(outer) < size_of(goal.term)):
            values = _exact_range(inner, goal.box) or values
            if theorem := prover.attempt(
                400, prover.by, goal, "generalise", outer, name, inner, values
            ):
                return theorem
    return None


def _exact_range(inner: Term, box: Box) -> Interval | None:
    """The range of a linear term, with exact ends."""
    form, ends = algebra_on(box).form(inner), [[], []]  # type: ignore[var-annotated]
    missed = [False, False]
    for m, c in form.top.items():
        varying = [(a, e) for a, e in m if a.variables]
        if form.bottom is not UNIT or (
            varying and (len(m) > 1 or varying[0] != (m[0][0], 1) or m[0][0].op != "var")
        ):
            return None
        for k, way in enumerate((-1, 1) if c > 0 else (1, -1)):
            end = box[m[0][0].value].end(way) if varying else poly.monomial_term(m)
            ends[k].append(end and end * c)
            missed[k] |= bool(varying) and box[m[0][0].value].is_open(way)
    low, high = (None if None in parts else simplified(add(*parts), Box()) for parts in ends)
    return Interval(low, high, *missed)


def separate(prover: Prover, goal: Sign) -> Theorem | None:
    """A sum of terms in separate variables: give each its share of the constant."""
    if goal.relation[0] not in "<>":
        return None
    way = 1 if goal.relation[0] == ">" else -1
    groups: list[tuple[frozenset[str], list[Term]]] = []
    pending = list(summands(goal.term))
    for part in pending:
        if (
            part.op == "mul"
            and len(part.args) == 2
            and part.args[0].op == "num"
            and part.args[1].op == "add"
        ):
            pending += [part.args[0] * inner for inner in part.args[1].args]
            continue
        joined = [g for g in groups if g[0] & part.variables or not (g[0] or part.variables)]
        groups = [g for g in groups if g not in joined]
        names = part.variables.union(*(g[0] for g in joined))
        groups.append((names, [t for g in joined for t in g[1]] + [part]))
    varying = [add(*terms) for names, terms in groups if names]
    if len(varying) < 2:
        return None
    rest = add(*(t for names, terms in groups if not names for t in terms))
    floors = [lowest_point(prover, part * way, goal.box.only(part.variables)) for part in varying]
    if None in floors:
        return None
    least = [
        replace(part, {var(n): x for n, x in at.items()})
        for part, at in zip(varying, floors, strict=True)
    ]  # type: ignore[union-attr]
    slack = exactly(constant_span(add(rest, *least) * way, 256)[0])
    if slack is not None and slack > 0:  # Share it out, so that no part is tight.
        rounded = [exactly(constant_span(value, 256)[0]) for value in least]
        least = [num(x - way * slack / (len(least) + 1)) for x in rounded]  # type: ignore[operator]
    weak = goal.relation[0] + "="
    parts = [(part - value, weak) for part, value in zip(varying, least, strict=True)]
    return prover.by(goal, "total", ((add(rest, *least), goal.relation), *parts))


def groups_by(p: Poly, keep: frozenset[Term]) -> dict[poly.Monomial, Poly]:
    """The polynomial as a sum over monomials in the atoms `keep`, with polynomial coefficients."""
    groups: dict[poly.Monomial, Poly] = defaultdict(dict)
    for m, c in p.items():
        groups[tuple(i for i in m if i[0] in keep)][tuple(i for i in m if i[0] not in keep)] = c
    return groups
