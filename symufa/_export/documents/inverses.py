"""An inversion: why σ has an inverse on its branch, the steps to it, and a worked value."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from symufa._export.documents.claims import NOT_PROVED
from symufa._export.documents.counterexamples import at, counterexample
from symufa._export.documents.document import Document, Part, Shown, phrase, series
from symufa._export.documents.figures import WORKED_DIGITS, evaluation, sample_points
from symufa._export.documents.glossary import define, spelled_out
from symufa._export.documents.model import Strong
from symufa._export.documents.notation import call, chain, memberships, tidy
from symufa._export.documents.prose import Prose
from symufa._export.documents.reasons import summary
from symufa._export.documents.statements import DIRECTIONS
from symufa._export.formats import Options
from symufa._inverse.record import Inversion, Line
from symufa._inverse.roots import OneToOne
from symufa._kernel.statements import Monotone, Sign
from symufa._kernel.theorem import Theorem
from symufa._terms.box import Box
from symufa._terms.parser import parse_formula
from symufa._terms.term import ZERO, T, Term, make, substitute, var
from symufa._terms.unfold import unfold
from symufa._verdict import Verdict

Y = var("y")


def preimage(inversion: Inversion, y: Term) -> Term:
    """σ⁻¹(y) as a core term, for a σ that is proved monotone and a y that lies in its image."""
    if inversion.closed_form is not None:
        return substitute(unfold(inversion.closed_form.expr), {"y": unfold(y)})
    sigma = unfold(inversion.sigma)
    others = map(var, sorted(inversion.sigma.variables - {"t"}))
    known = OneToOne(inversion.sigma, inversion.branch, inversion.direction)
    return y if sigma is T else make("inverse", unfold(y), *others, value=known)


@dataclass(frozen=True)
class Activation:
    """One inversion in a document, with its symbols there for σ, the branch, t and y."""

    doc: Document
    inversion: Inversion
    sigma: Term
    branch: Term
    t: Term
    y: Term

    def own_variables(self) -> AbstractContextManager[None]:
        """Within the block t and y are σ's own, even if inputs have those names."""
        own = {T: self.t} if "y" in self.inversion.parameters else {T: self.t, Y: self.y}
        return self.doc.binding(own)

    def inverse(self, argument: Term) -> Term:
        return call(self.sigma.value + "^{-1}", argument)

    @property
    def image(self) -> Term:
        return call(self.sigma, self.branch)

    def branch_and_image(self) -> list[Part]:
        branch, image = chain(self.branch, "=", self.inversion.branch), self.inversion.image
        if image is None or not self.inversion.judgement.verdict:
            return [branch]
        return phrase("{}, with image {}", branch, chain(self.image, "=", image))

    def why_monotone(self) -> list[Part]:
        """A sentence for a σ that is proved monotone. Use it with `own_variables`."""
        inversion = self.inversion
        words = f"{{}} is continuous and strictly {DIRECTIONS[inversion.direction]} on {{}}"
        claim = phrase(words, self.sigma, self.branch)
        theorem = _monotone_theorem(inversion)
        if theorem is None:
            return [claim, "."]
        slopes = [step for step in theorem.walk() if step.rule == "slope"]
        if len(slopes) != 1:
            sign = "positive" if inversion.direction > 0 else "negative"
            how = f"it is continuous across the joins of {len(slopes)} pieces, and on each its "
            how += f"derivative is {sign}, except perhaps at isolated points"
            return [
                claim,
                f": {how}." if slopes and inversion.direction else f", {summary(theorem)}.",
            ]
        sign_of_slope = slopes[0].premises[-1]
        slope: Sign = sign_of_slope.statement  # type: ignore[assignment]
        derivative = call(self.sigma.value + "'", T)
        formula = tidy(simplified_slope(slope))
        shown = (derivative, "=", formula) if self.doc.fits(formula, 14) else (derivative,)
        flat = ", and its zeros are isolated" * bool(slopes[0].arguments[0])
        how = f", {summary(sign_of_slope)}" * bool(formula.variables)
        inside = chain(*shown, slope.relation, ZERO)
        return phrase("{}: inside it {}{}{}.", claim, inside, how, flat)

    def solve(self, prose: Prose) -> None:
        """Write the steps from σ(t) = y to σ⁻¹(y), or say what stands in for them."""
        doc, closed = self.doc, self.inversion.closed_form
        equation = chain(self.inversion.sigma, "=", self.y)
        with self.own_variables():
            if closed is None:
                doc.say(
                    "No closed form was found for the inverse. For {} it is the only root {} of "
                    "{}. Its digits below are certified in interval arithmetic.",
                    chain(self.y, "in", self.image),
                    chain(T, "in", self.branch),
                    Shown(equation),
                )
                return
            steps = _told(closed.steps, equation, prose)
            opening = phrase("Solve {} for {}.", equation, chain(T, "in", self.branch))
            result = chain(self.inverse(self.y), "=", closed.expr)
            domain = chain(self.y, "in", self.image)
            doc.say("{}{} So for {}, {}.", opening, steps, domain, Shown(result))
            define(doc, closed.expr)


def simplified_slope(slope: Sign) -> Term:
    """The shorter of the derivative and its normal form."""
    from symufa._algebra.normal import simplified

    return min(slope.term, simplified(slope.term, slope.box), key=lambda term: len(repr(term)))


def _monotone_theorem(inversion: Inversion) -> Theorem | None:
    findings = inversion.judgement.findings
    return next((f.theorem for f in findings if isinstance(f.statement, Monotone)), None)


def _told(lines: tuple[Line, ...], start: Term, prose: Prose) -> list[Part]:
    """Each line as a sentence. A condition is stated where it begins to apply."""
    parts: list[Part] = []
    condition = None
    for line in lines:
        equation = chain(line.left, "=", line.right)
        if line is lines[0] and line.condition is None and start.args[0] in equation.args:
            continue
        if line.condition is not condition and line.condition is not None:
            parts.append([" ", Strong("Case"), " ", line.condition, "."])
        condition = line.condition
        parts.append([" ", prose.sentence(line.words)[:-1], ": ", equation, "."])
    return parts


def _worked_value(activation: Activation, count: int) -> None:
    doc, inversion = activation.doc, activation.inversion
    sigma = unfold(inversion.sigma)
    for point in sample_points(Box({"t": inversion.branch, **inversion.parameters})):
        # A value of σ, cut to two digits, is a short y; the inverse has to prove it in the image.
        near = evaluation(substitute(sigma, point), 2)
        if near is None or point["t"] is ZERO:
            continue
        y = parse_formula(_text(near[1]))
        parameters = {name: point[name] for name in inversion.parameters}
        others = [parameters[name] for name in sorted(sigma.variables - {"t"})]
        known = OneToOne(inversion.sigma, inversion.branch, inversion.direction)
        t = make("inverse", unfold(y), *others, value=known)
        value = evaluation(t, count)
        if value is None:
            continue
        back = evaluation(
            substitute(sigma, {**parameters, "t": parse_formula(_text(value[1]))}), count
        )
        setting = ["With ", at(parameters), ", we"] if parameters else "We"
        doc.heading("A worked value")
        doc.say(
            "{} get {}, correctly rounded.{}",
            setting,
            Shown(chain(activation.inverse(y), *value)),
            phrase(
                " As a check, {} of that decimal is {}.",
                activation.sigma,
                ["about " * (back[0] == "~"), back[1]],
            )
            if back
            else [],
        )
        return


def _text(figures: Term) -> str:
    if figures.op == "mul":
        return "-" + _text(figures.args[1])
    return str(figures.value)


def inverse_document(inversion: Inversion, options: Options) -> Document:
    parameters, judgement = inversion.parameters, inversion.judgement
    doc = Document("The inverse of an activation", parameters, options.names)
    own = (doc.fresh(*symbols) for symbols in ((r"\sigma",), ("J", "I"), ("t", "s"), ("y", "w")))
    activation = Activation(doc, inversion, *own)
    prose = Prose(doc, {"σ": activation.sigma})
    with activation.own_variables():
        formula, named = spelled_out(call(activation.sigma, T), inversion.sigma)
        scope = [" and ", series(memberships(parameters))] if parameters else []
        branch = chain(activation.branch, "=", inversion.branch)
        doc.say("Let {}, for {} in the branch {}{}.", Shown(formula), T, branch, scope)
        define(doc, *named)
        if judgement.verdict is Verdict.refuted:
            theorem = next(f.theorem for f in judgement.findings if f.verdict is Verdict.refuted)
            assert theorem is not None
            words = counterexample(theorem, 6, (inversion.sigma,), activation.sigma)
            doc.say(
                "{} {} is not continuous and strictly monotone on {}. {}",
                Strong("Refuted."),
                activation.sigma,
                activation.branch,
                words,
            )
            doc.say("{}", prose.sentence(judgement.reason))
            return doc
        if not judgement.verdict:
            doc.say("{} {}", NOT_PROVED, prose.sentence(judgement.reason))
            doc.say(
                "What follows assumes that {} is continuous and strictly monotone on {}.",
                activation.sigma,
                activation.branch,
            )
        else:
            image = inversion.image and chain(activation.image, "=", inversion.image)
            onto = phrase(
                " So it has a continuous inverse on its image {}.", image or activation.image
            )
            doc.say("{} {}{}", Strong("Proved."), activation.why_monotone(), onto)
    doc.heading("The inverse")
    activation.solve(prose)
    if judgement.verdict:
        _worked_value(activation, options.digits or WORKED_DIGITS)
    return doc
