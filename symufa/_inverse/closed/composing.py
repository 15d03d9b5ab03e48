"""σ⁻¹(f) as a person would write it."""

from collections.abc import Iterator
from contextlib import suppress

from symufa._algebra.identities import vanishes
from symufa._algebra.normal import simplified
from symufa._algebra.quotients import Singular
from symufa._enclosure.bounds import NEGATIVE, POSITIVE, constant_ball, signs
from symufa._enclosure.program import Program
from symufa._inverse.closed.fractions import length, linear, tidy
from symufa._inverse.closed.scope import Y, settings
from symufa._inverse.closed.writing import written
from symufa._inverse.record import Inversion
from symufa._kernel.statements import Defined, Sign, Statement, within
from symufa._limits import OutOfTime, TooLarge, precision
from symufa._search.decide import establish
from symufa._terms.box import Box
from symufa._terms.domain import Atom, pieces
from symufa._terms.term import (
    CONDITIONS,
    RELATIONS,
    TRUE,
    T,
    Term,
    make,
    rebuild,
    replace,
    substitute,
    subterms,
)
from symufa._terms.unfold import apply_to, unfold

_EFFORT = 40
_MOST_NODES = 400
_GIVING_UP = (OutOfTime, TooLarge, Singular, RecursionError)


def _hold(*statements: Statement) -> bool:
    return all(establish(statement, _EFFORT) for statement in statements)


def cancelled(inversion: Inversion, f: Term, box: Box) -> Term | None:
    """A u that is proved to lie in the branch, with σ(u) = f, on the whole box; or None.

    σ is one-to-one on the branch, so u is σ⁻¹(f). It needs no closed form.
    """
    sigma, core = unfold(inversion.sigma), unfold(f)
    if not inversion.direction or len(subterms(core)) > _MOST_NODES:
        return None
    with suppress(*_GIVING_UP):
        point = settings(box)
        for u in _arguments(sigma, f):
            image = apply_to(sigma, unfold(u))
            same = image is core or (_is_small(image - core, point) and vanishes(image - core, box))
            if same and _hold(Defined(core, box, ()), *within(unfold(u), inversion.branch, box)):
                return u
    return None


def _is_small(term: Term, point: dict[str, Term]) -> bool:
    values = {name: constant_ball(value, 64) for name, value in point.items()}
    with precision(64):
        ball = Program(term).jets(values)[0]  # type: ignore[arg-type]
        return ball is None or not (ball > 0 or ball < 0)


def _arguments(sigma: Term, f: Term) -> Iterator[Term]:
    """Guesses at u: each part of f, and what makes a part of σ that is linear in t equal to it."""
    yield from (node for node in reversed(subterms(f)) if node.op not in CONDITIONS)
    for call in subterms(sigma):
        if call.op not in ("add", "mul") and call.args and (line := linear(call.args[0], T)):
            for node in subterms(unfold(f)):
                if node.op == call.op:
                    yield written(tidy((node.args[0] - line[1]) / line[0]))


def applied(inversion: Inversion, f: Term, box: Box) -> Term:
    """The closed form at f, with its pieces chosen where that is proved, and fractions tidied.

    It is defined and equals σ⁻¹(f) at each point of the box where f is defined and in the image.
    """
    if inversion.closed_form is None:
        raise ValueError("the inversion has no closed form")
    expr = inversion.closed_form.expr
    with suppress(*_GIVING_UP):
        return written(_at(_chosen(expr, unfold(f), box), f, box))
    return substitute(expr, {"y": f})


def _chosen(expr: Term, f: Term, box: Box) -> Term:
    """`expr` without the switches that keep to one piece while y is f."""
    if expr.op == "piecewise":
        left: list[Term] = []
        for value, condition in zip(expr.args[::2], expr.args[1::2], strict=True):
            truth = condition is TRUE or _truth(condition, f, box)
            left += [] if truth is False else [value, TRUE if truth else condition]
            if truth:
                break
        return make("piecewise", *left) if len(left) > 2 else left[0]
    for node in subterms(expr):
        if node.op in ("abs", "sign") and node.args[0] is Y:
            for conditions, value in pieces(node):
                if _hold(*(Sign(f, box, (), atom.relation) for atom in conditions)):
                    expr = replace(expr, {node: value})
                    break
    return expr


def _truth(condition: Term, f: Term, box: Box) -> bool | None:
    gap = substitute(unfold(condition.args[0] - condition.args[1]), {"y": f})
    atom = Atom(gap, RELATIONS[condition.op])
    for truth, case in ((True, atom), (False, atom.opposite())):
        if _hold(Sign(gap, box, (), case.relation)):
            return truth
    return None


def _at(expr: Term, f: Term, box: Box) -> Term:
    """`expr` at y = f, with each part that holds y in the shortest form that algebra finds."""
    if len(subterms(f)) > _MOST_NODES:
        return substitute(expr, {"y": f})

    def sign(term: Term) -> int:
        found = signs(unfold(term), box)
        return bool(found & POSITIVE) - bool(found & NEGATIVE)

    new = {Y: f}
    for node in subterms(expr):
        if node.args and "y" in node.variables:
            plain = rebuild(node, [new.get(arg, arg) for arg in node.args])
            ways = [tidy(plain, sign)]
            if plain.op not in CONDITIONS and plain.op != "piecewise":
                with suppress(Singular, TooLarge):
                    ways.append(tidy(simplified(unfold(plain), box), sign))
            new[node] = min(ways, key=length)
    return new.get(expr, expr)
