"""A theorem as a short proof: a few numbered steps, each with its reason.

The steps nearest the conclusion are told, as many as are allowed. A run of cuts and bounds is one
step, and so is whatever lies deeper, which is named by its methods.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from symufa._export.documents.document import Document, Part, phrase, series
from symufa._export.documents.model import Math, Strong
from symufa._export.documents.notation import chain, infinity, listing, symbol, tidy
from symufa._export.documents.statements import comparison, stated, variables_in
from symufa._kernel.statements import Analytic, Continuous, Defined, Sign
from symufa._kernel.theorem import Theorem
from symufa._search.explain import method
from symufa._terms.box import POINT, Box
from symufa._terms.domain import piece
from symufa._terms.term import ZERO, Term, make, mul, num, var

END = [" ", Math(r"\square")]
_MOST_STEPS = 14
_CUTS = ("split", "puncture", "peel")
_SILENT = ("forget", "fix", "strengthen", "direction")
_BOUNDS = ("enclose", "taylor", "constant", "regular")
_SIDE_CONDITIONS = (Defined, Continuous, Analytic)
_PLAIN = {
    "enclose": "by interval arithmetic",
    "regular": "since interval arithmetic keeps each function's argument inside its domain",
    "constant": "by direct evaluation",
    "identity": "since the two sides are the same after exact simplification",
    "assumption": "by assumption",
    "descartes": "by Descartes' rule of signs",
    "expand": "by an asymptotic expansion",
}


@dataclass(frozen=True)
class _Cite:
    """A place in a reason for the numbers of some steps."""

    theorems: tuple[Theorem, ...]


Reason = list["Part | _Cite | Reason"]


def _bare(theorem: Theorem) -> Theorem:
    """The step that does the work, past those that a reader takes for granted."""
    while theorem.rule in _SILENT:
        theorem = theorem.premises[0]
    return theorem


def _signs(theorem: Theorem) -> list[Theorem]:
    return [p for p in theorem.premises if not isinstance(p.statement, _SIDE_CONDITIONS)]


def _is_routine(theorem: Theorem) -> bool:
    return all(step.rule in (*_CUTS, *_SILENT, *_BOUNDS) for step in theorem.walk())


def _is_evident(theorem: Theorem) -> bool:
    """Whether it compares constants, which a reader can do unaided."""
    statement = _bare(theorem).statement
    return isinstance(statement, Sign) and not (statement.term.variables or statement.given)


def _bounds(theorems: list[Theorem]) -> str:
    leaves = [step for theorem in theorems for step in theorem.walk() if step.rule in _BOUNDS]
    orders = [step.arguments[0] for step in leaves if step.rule == "taylor"]
    pieces = sum(step.rule != "constant" for step in leaves)
    if not pieces:
        return _PLAIN["constant"]
    words = "by interval arithmetic" + f" on {pieces:,} pieces" * (pieces > 1)
    if not orders:
        return words
    order = f"{'up to ' * (len(set(orders)) > 1)}{max(orders)}"
    return f"by Taylor's theorem of order {order}, with the remainder bounded {words}"


def summary(theorem: Theorem) -> str:
    """The whole argument as one phrase."""
    step = _bare(theorem)
    if step.rule in _PLAIN:
        return _PLAIN[step.rule]
    return _bounds([step]) if _is_routine(step) else method(step)


def _by(theorems: list[Theorem], words: str = " by ") -> Reason:
    told = tuple(theorem for theorem in theorems if not _is_evident(theorem))
    return [words, _Cite(told)] if told else []


def _cuts(step: Theorem) -> Reason:
    pieces, pending = [], [step]
    while pending:
        if _bare(theorem := pending.pop()).rule in _CUTS:
            pending += _bare(theorem).premises[::-1]
        else:
            pieces.append(theorem)
    rest = [theorem for theorem in pieces if _is_routine(theorem) or _is_evident(theorem)]
    told = tuple(theorem for theorem in pieces if theorem not in rest)
    if not rest:
        return ["by ", _Cite(told), ", which cover the whole range"]
    if not told:
        return [method(step)]
    where = "at the points that are left" if all(map(_is_evident, rest)) else "elsewhere"
    return ["by ", _Cite(told), f", and {where} {_bounds(rest)}"]


def _from_end(step: Theorem) -> Reason:
    name, side, by_limit, by_slope = step.arguments
    start, slope = _signs(step)
    end = tidy(step.statement.box[name].end(side) or infinity(side))  # type: ignore[attr-defined]
    place = ["in the limit ", chain(var(name), "to", end)] if by_limit else []
    place = place or ["at ", chain(var(name), "=", end)]
    equal = start.statement.term is ZERO or _bare(start).rule == "identity"  # type: ignore[attr-defined]
    if equal:
        first: Reason = ["since the sides agree ", place]
    else:
        weak = "the weak inequality" if by_slope else "it"
        first = [f"since {weak} holds ", place, _by([start])]
    grows = "grows" if by_slope else "never shrinks"
    derivatives = phrase(", as their derivatives in {} show", var(name))
    return [first, f", and the margin {grows} from there", _by([slope], " by ") or derivatives,
            _by([slope]) and phrase(", which compares the derivatives in {}", var(name))]  # fmt: skip


def _concave(step: Theorem) -> Reason:
    bend, *ends = _signs(step)
    words = phrase("since the margin is concave in {}", var(step.arguments[0]))
    return [words, _by([bend]), ", so it is least at an end, where the inequality holds", _by(ends)]


def _convex(step: Theorem) -> Reason:
    valley = step.arguments[0]
    *rest, tangent = _signs(step)
    point = series([chain(var(name), "=", tidy(value)) for name, value in valley])
    why = _by(rest[-1:]) if len(valley) == 1 else " (its Hessian is positive definite)"
    shape = ["since the margin is convex in ", listing(var(name) for name, _ in valley), why]
    return [
        shape,
        ", so it lies above its tangent at ",
        point,
        ", which has the right sign",
        _by([tangent]),
    ]


def _product(step: Theorem) -> Reason:
    parts = [
        tidy(term) if n == 1 else make("pow", tidy(term), num(n))
        for term, n, _ in step.arguments[0]
    ]
    form = make("mul", *parts) if parts[1:] else parts[0] if parts else mul()
    signs = _by(_signs(step), ", whose sign follows from ")
    return ["since the left side minus the right is ", _oriented(step, form), signs]


def _total(step: Theorem) -> Reason:
    signs = _by(_signs(step), "by adding ")
    constants = " and bounds on constants" * any(map(_is_evident, _signs(step)))
    return [signs, constants] if signs else [_PLAIN["constant"]]


def _oriented(step: Theorem, term: Term) -> Term:
    """A term equal to the step's own, as left minus right of the comparison that is printed."""
    statement: Sign = step.statement  # type: ignore[assignment]
    swapped = comparison(statement.term, "<").value != ("<",)
    return make("mul", num(-1), term) if swapped else term


def _strip(step: Theorem) -> Reason:
    function = make(step.arguments[0], symbol(r"{\cdot}"))
    return [
        _by(_signs(step), "by ") or _PLAIN["constant"],
        ", since ",
        function,
        " is strictly monotone",
    ]


def _generalise(step: Theorem) -> Reason:
    _, name, inner, _ = step.arguments
    *inside, general = _signs(step)
    change = chain(var(name), "=", tidy(inner))
    return ["by ", _Cite((general,)), " with ", change, _by(inside, ", which is in that range by ")]


def _resolve(step: Theorem) -> Reason:
    changes, conditions = [], []
    while step.rule == "resolve":
        node, choice = step.arguments
        changes.append(chain(tidy(node), "=", tidy(piece(node, choice)[1])))
        conditions += [p for p in _signs(step) if p is not step.premises[-1] and not _is_routine(p)]
        last = step.premises[-1]
        step = _bare(last)
    conditions = [p for p in conditions if _bare(p).rule != "assumption"]
    short = len(changes) < 3 and all(c.args[0].op != "select" for c in changes)
    choice = series(changes) if short else "each case distinction goes one way"
    return [_by([last], "by ") or _PLAIN["constant"], ", since ", choice, " there", _by(conditions)]


def _slope(step: Theorem) -> Reason:
    flat = ", and it is analytic and not constant" * bool(step.arguments[0])
    return ["since its derivative keeps one sign", _by(_signs(step)[-1:]), flat]


def _on_premises(
    words: str, which: Callable[[Theorem], list[Theorem]] = _signs
) -> Callable[[Theorem], Reason]:
    """A reason that is some words, and then the steps that they rest on."""
    return lambda step: [words, _by(which(step), "; see ")]


def _all_but_routine(step: Theorem) -> list[Theorem]:
    return [premise for premise in step.premises if not _is_routine(premise)]


def _from(which: slice, words: str = "") -> Callable[[Theorem], Reason]:
    return lambda step: ["by ", _Cite(step.premises[which]), words]


_REASONS: dict[str, Callable[[Theorem], Reason]] = dict.fromkeys(_CUTS, _cuts) | {
    "from_end": _from_end,
    "concave": _concave,
    "convex": _convex,
    "product": _product,
    "total": _total,
    "strip": _strip,
    "generalise": _generalise,
    "resolve": _resolve,
    "slope": _slope,
    "widen": _from(slice(None), ", which says more"),
    "both": _from(slice(None)),
    "cases": _from(slice(1, None), ", which cover both cases"),
    "either": _from(slice(None), ", one for each value that the case distinction can take"),
    "vacuous": _from(slice(None), ", which leaves no such point"),
    "eliminate": _from(slice(None), ", which is the same under that condition"),
    "between": _on_premises("by the intermediate value theorem"),
    "guarded": _on_premises("since each function is used inside its domain"),
    "compose": _on_premises("as a composition of continuous functions", _all_but_routine),
    "paste": _on_premises("since its pieces are continuous and agree where they meet"),
    "glue": _on_premises("since its limit at the end is its value there", _all_but_routine),
}


def _reason(theorem: Theorem) -> Reason:
    step = _bare(theorem)
    if step.rule not in _REASONS or _is_routine(step):
        return [summary(step)]
    return _REASONS[step.rule](step)


def _cited(reason: object) -> Iterator[Theorem]:
    if isinstance(reason, _Cite):
        yield from reason.theorems
    elif isinstance(reason, list):
        for part in reason:
            yield from _cited(part)


def _plan(goals: list[Theorem]) -> dict[object, tuple[Theorem, Reason]]:
    """The steps to tell with their reasons, by statement, each after those that it cites."""
    reasons: dict[object, Reason] = {}
    known = {goal.statement for goal in goals}
    queue = deque(goals)
    while queue:
        theorem = queue.popleft()
        reason = _reason(theorem)
        new = {t.statement: t for t in _cited(reason)}
        # A statement that is already a step may be an ancestor, and citing it would go in a circle.
        repeated = any(s in known and not _is_routine(t) for s, t in new.items())
        if repeated or len(known | new.keys()) > _MOST_STEPS:
            reason, new = [summary(theorem)], {}
        reasons.setdefault(theorem.statement, reason)
        queue += [t for s, t in new.items() if s not in known]
        known |= new.keys()
    ordered: dict[object, tuple[Theorem, Reason]] = {}
    visited = set()

    def place(theorem: Theorem) -> None:
        if theorem.statement not in visited:
            visited.add(theorem.statement)
            for earlier in _cited(reasons[theorem.statement]):
                place(earlier)
            ordered[theorem.statement] = theorem, reasons[theorem.statement]

    for goal in goals:
        place(goal)
    return ordered


def tell(doc: Document, theorem: Theorem, box: Box = POINT) -> None:
    """Write the proof of what the document has just stated for all points of the box."""
    goals = list(theorem.premises) if theorem.rule == "each" else [theorem]
    domains = [g for g in goals if isinstance(g.statement, Defined) and len(goals) > 1]
    goals = [goal for goal in goals if goal not in domains]
    steps = _plan(goals)
    numbers = {statement: k for k, statement in enumerate(steps, 1)}
    usual = box if len(box) > 1 else POINT

    def resolved(reason: object) -> Part:
        if isinstance(reason, _Cite):
            cited = sorted({numbers[theorem.statement] for theorem in reason.theorems})
            return series([f"({k})" for k in cited])
        return [resolved(part) for part in reason] if isinstance(reason, list) else reason  # type: ignore[return-value]

    opening: list[Part] = [Strong("Proof.")]
    if domains:
        opening.append(" Each function in the claim is used inside its domain.")
    if len(steps) == 1:
        doc.say("{} It holds {}.{}", opening, resolved(steps[goals[0].statement][1]), END)
        return
    if usual:
        opening.append(" Unless a step says otherwise, the variables range as in the claim.")
    doc.say("{}", opening)
    for step, _ in steps.values():
        doc.declare(variables_in(step.statement))
    for statement, (step, reason) in steps.items():
        doc.say("({}) {}, {}.", numbers[statement], stated(step.statement, usual), resolved(reason))
    last = resolved(_Cite(tuple(goals)))
    omitted = any(
        isinstance(premise.statement, _SIDE_CONDITIONS)
        for step, _ in steps.values()
        for premise in _bare(step).premises
    )
    note = " The continuity and smoothness that these steps need were proved too." * omitted
    doc.say("The claim is {}.{}{}", last, note, END)
