"""A derivation: the problem, the hypotheses, the inverse, Θ, a worked value and the check."""

from symufa._derivation.record import HYPOTHESES, Solution
from symufa._export.documents.counterexamples import at
from symufa._export.documents.document import Document, Part, Shown, phrase, series
from symufa._export.documents.figures import WORKED_DIGITS, evaluation, sample_points
from symufa._export.documents.glossary import define, spelled_out
from symufa._export.documents.hypotheses import LABELS, write_hypothesis
from symufa._export.documents.inverses import Y, preimage
from symufa._export.documents.model import Strong
from symufa._export.documents.notation import (
    call,
    chain,
    digits,
    equal,
    exchanged,
    memberships,
    rewritten,
    symbol,
)
from symufa._export.documents.setting import Setting, indexed
from symufa._export.formats import Options
from symufa._terms.term import MINUS_ONE, ZERO, T, Term, make, substitute
from symufa._terms.unfold import unfold
from symufa._verdict import Verdict


def _times(*factors: Term) -> Term:
    return make("mul", *factors)


def _over(top: Term, bottom: Term) -> Term:
    return _times(top, make("pow", bottom, MINUS_ONE))


def _problem(s: Setting) -> None:
    doc, problem = s.doc, s.solution.problem
    targets = [chain(s.at_x(name), "=", f) for name, f in zip(s.f, problem.f, strict=True)]
    points: Part = []
    if s.arguments != s.inputs:
        points = [chain(s.arguments[0], "=", call("", *_elided(s))), " with "]
    ranges = series(memberships(problem.inputs))
    kind = "interval" if len(s.inputs) == 1 else "box"
    free = series(memberships(problem.parameters))
    doc.say(
        "The target is {} on the {} {} of all {}{}.{}",
        Shown(*targets), kind, s.box, points, ranges,
        phrase(" Everything below holds for all {}.", free) if free else [],
    )  # fmt: skip
    named: list[Term] = [*problem.f, *problem.delta, problem.bias]
    functions = []
    for name, typed in [(s.g, problem.g), *((a.sigma, a.inversion.sigma) for a in s.distinct())]:
        formula, rest = spelled_out(call(name, T), typed)
        functions.append(exchanged(formula, {T: s.activations[0].t}))
        named += rest
    doc.say(
        "The hidden activation {}, the output activation{} and the input weight{} are {}.",
        s.g, "s" * (len(functions) > 2), "s" * (len(s.inputs) > 1), Shown(*functions, *_weights(s)),
    )  # fmt: skip
    with doc.binding({T: s.activations[0].t}):
        define(doc, *named)
    theta, f = s.general("Θ"), s.general("f")
    goal = chain(call(s.general("σ"), _times(s.at_x(s.alpha), s.at_x(theta))), "=", s.at_x(f))
    doc.say(
        "The hidden node then has the value {}. We seek the output weight {} with {} on {}.",
        Shown(_hidden_value(s)), theta, goal, s.box,
    )  # fmt: skip


def _elided(s: Setting) -> list[Term]:
    """The inputs, with dots for most if they are x1, x2, x3 and so on."""
    names = list(s.solution.problem.inputs)
    stem = names[0].removesuffix("1")
    counted = names == [f"{stem}{k + 1}" for k in range(len(names))] and len(names) > 4
    plain = counted and s.doc.is_spelled_plainly(names)
    return [s.inputs[0], symbol(r"\ldots"), s.inputs[-1]] if plain else s.inputs


def _weights(s: Setting) -> list[Term]:
    deltas = s.solution.problem.delta
    if len(set(deltas)) == 1:
        return [chain(s.at_x(s.delta), "=", deltas[0])]
    names = [s.at_x(indexed(s.delta, k + 1)) for k in range(len(deltas))]
    if len(deltas) > 3 and not any(delta.variables for delta in deltas):
        return [
            chain(
                call("", indexed(s.delta, 1), symbol(r"\ldots"), indexed(s.delta, len(deltas))),
                "=",
                call("", *deltas),
            )
        ]
    return [chain(name, "=", delta) for name, delta in zip(names, deltas, strict=True)]


def _hidden_value(s: Setting) -> Term:
    problem = s.solution.problem
    if len(set(problem.delta)) == 1:
        total = make("add", *_elided(s)) if s.inputs[1:] else s.inputs[0]
        parts = [_times(exchanged(total, {symbol(r"\ldots"): symbol(r"\cdots")}), s.at_x(s.delta))]
    else:
        parts = [_times(x, indexed(s.delta, k)) for k, x in enumerate(s.inputs, 1)]
    parts += [problem.bias] * (problem.bias is not ZERO)
    general = call(s.g, make("add", *parts) if parts[1:] else parts[0])
    lines = (line for line in s.solution.steps[0] if line.left.value == "α")
    alpha = next((line.right for line in lines), s.solution.alpha)
    short = s.doc.fits(alpha, 24)
    return chain(s.at_x(s.alpha), "=", general, *(("=", alpha) if short else ()))


def _conclusion(s: Setting) -> list[Part]:
    def labels(verdict: Verdict) -> list[Part]:
        judged = s.solution.hypotheses
        return series([LABELS[key] for key in HYPOTHESES if judged[key].verdict is verdict])

    theta, branch = s.general("Θ"), s.general("J")
    inside = chain(_times(s.at_x(s.alpha), s.at_x(theta)), "in", branch)
    result = phrase(
        "exactly one {} solves the problem with {}, and it is continuous", theta, inside
    )
    refuted, unknown = labels(Verdict.refuted), labels(Verdict.unknown)
    if refuted:
        also = phrase(" Nor did we prove {}.", unknown) if unknown else []
        return phrase("{} We refuted {}.{}", Strong("The theorem does not apply."), refuted, also)
    if unknown:
        words = "{} What follows assumes {}. If so, {}."
        return phrase(words, Strong("The problem is left open."), unknown, result)
    return phrase("All five hold. So {}.", result)


def _weight(s: Setting, j: int) -> Term:
    """Θ by the theorem, in terms of f and α, and written out if that is short."""
    activation, f, alpha = s.activations[j], s.at_x(s.f[j]), s.at_x(s.alpha)
    sides = [s.at_x(s.theta[j]), _over(activation.inverse(f), alpha)]
    closed = activation.inversion.closed_form
    if closed is not None and s.doc.fits(closed.expr, 18):
        sides.append(_over(exchanged(closed.expr, {Y: f}), alpha))

    def named(_: Term, node: Term) -> Term:
        return activation.inverse(node.args[0]) if node.op == "inverse" else node

    theta = rewritten(s.solution.theta[j], named)
    if s.doc.is_short(theta):
        sides.append(theta)
    return equal(*dict.fromkeys(sides))


def _worked_value(s: Setting, count: int) -> None:
    solution, problem = s.solution, s.solution.problem
    alpha = unfold(solution.alpha)
    best = None
    for point in sample_points(problem.box):
        values = [(s.alpha, alpha)]
        checks = []
        for j, activation in enumerate(s.activations):
            theta = preimage(activation.inversion, problem.f[j]) / alpha
            values += [(s.f[j], unfold(problem.f[j])), (s.theta[j], theta)]
            forward = substitute(unfold(activation.inversion.sigma), {"t": alpha * theta})
            checks.append((call(activation.sigma, _times(s.alpha, s.theta[j])), forward))
        found = [evaluation(substitute(term, point), count) for _, term in values + checks]
        rows = [chain(name, *x) for (name, _), x in zip(values + checks, found, strict=True) if x]
        if len(rows) == len(found):
            best = point, rows
            if not any(row.args[1] in (ZERO, digits("0")) for row in rows):
                break
        elif best is not None:
            break
    if best is not None:
        s.doc.heading("A worked value")
        words = "At {}, with every digit certified and the last one rounded, {}."
        s.doc.say(words, at(best[0]), Shown(*best[1]))


def _check(s: Setting) -> None:
    sigma, f = s.general("σ"), s.at_x(s.general("f"))
    forward = call(sigma, _times(s.at_x(s.alpha), s.at_x(s.general("Θ"))))
    cancelled = call(sigma, call(sigma.value + "^{-1}", f))
    s.doc.heading("Check")
    s.doc.say(
        "By {} the factor {} cancels, and by {} and {} so do {} and its inverse: {}.",
        LABELS["hidden_nonzero"], s.alpha, LABELS["sigma_invertible"], LABELS["range"], sigma,
        Shown(chain(forward, "=", cancelled, "=", f)),
    )  # fmt: skip


def derivation_document(solution: Solution, options: Options) -> Document:
    doc = Document("Derivation of the output weight", solution.problem.box, options.names)
    s, judged = Setting(doc, solution), solution.hypotheses
    _problem(s)
    doc.heading("Hypotheses")
    branches = series([a.branch_and_image() for a in s.distinct()], "; and ")
    doc.say("We invert on the branch{} {}.", "es" * (len(s.distinct()) > 1), branches)
    for key in HYPOTHESES:
        write_hypothesis(s, key)
    doc.say("{}", _conclusion(s))
    if judged["sigma_invertible"].verdict is Verdict.refuted:
        return doc
    doc.heading("The inverse")
    for activation in s.distinct():
        activation.solve(s.prose)
    doc.heading("The weight")
    weights = Shown(*(_weight(s, j) for j in range(len(s.f))))
    if solution.verdict is Verdict.refuted:
        image = call(s.general("σ"), s.general("J"))
        where = chain(s.at_x(s.general("f")), "in", image), chain(s.at_x(s.alpha), "!=", ZERO)
        doc.say("At those points alone where {} and {}, we still have {}.", *where, weights)
        return doc
    doc.say("Apply the inverse to the target, and divide by {}: {}.", s.alpha, weights)
    if judged["sigma_invertible"].verdict and judged["range"].verdict:
        _worked_value(s, options.digits or WORKED_DIGITS)
    _check(s)
    return doc
