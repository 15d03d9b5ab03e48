"""The infimum and supremum of a formula, each with what bounds it on either side."""

from symufa._enclosure.bounds import constant_span
from symufa._export.documents.counterexamples import at, counterexample
from symufa._export.documents.document import Document, Part, Shown, phrase, series
from symufa._export.documents.figures import evaluation
from symufa._export.documents.glossary import define
from symufa._export.documents.model import Strong
from symufa._export.documents.notation import (
    chain,
    digits,
    exchanged,
    infinity,
    memberships,
    symbol,
    tidy,
)
from symufa._export.documents.prose import Prose
from symufa._export.documents.reasons import summary
from symufa._export.formats import Options
from symufa._inverse.digits import bits_for, outward
from symufa._inverse.wording import has_closed_form
from symufa._search.extrema import Extreme, Extremes
from symufa._terms.term import T, Term, var
from symufa._verdict import Verdict


def _outward(bound: Term | None, side: int, count: int) -> Term | None:
    end = None if bound is None else constant_span(bound, bits_for(count) + 1200)[side > 0]
    return digits(outward(end, count, side)) if end is not None and end.is_finite() else None


def _value(doc: Document, name: Term, extreme: Extreme, count: int) -> Term:
    exact = extreme.exact
    if isinstance(exact, int):
        return chain(name, "=", infinity(exact))
    if exact is not None and (value := evaluation(exact, count)):
        closed = value[0] != "=" and has_closed_form(exact) and doc.fits(exact)
        return chain(name, *(("=", tidy(exact)) if closed else ()), *value)
    low, high = _outward(extreme.low, -1, count), _outward(extreme.high, 1, count)
    # An extreme may itself be infinite, so an infinite end belongs to its range.
    return chain(low or infinity(-1), "<=", name, "<=", high or infinity(1))


def _argument(extreme: Extreme, t: Term) -> list[Part]:
    parts: list[Part] = []
    sharp = extreme.exact is not None
    if extreme.bound is not None and (theorem := extreme.findings[0].theorem) is not None:
        way, end = ("below", "lower") if extreme.side < 0 else ("above", "upper")
        limit = "that value" if sharp else f"the {end} bound"
        parts += phrase(" The function never goes {} {}, {}.", way, limit, summary(theorem))
    if (point := extreme.at) is not None:
        if sharp:
            return [parts, " It takes that value", [" at ", at(point)] if point else [], "."]
        near = [chain(var(n), *value) for n, x in point.items() if (value := evaluation(x, 10))]
        return [parts, " It takes a value within those bounds at ", series(near), "."]
    if extreme.approach is not None:
        path = [chain(var(n), "=", exchanged(tidy(x), {T: t})) for n, x in extreme.approach.path]
        goal = "that value" if sharp else "a value within those bounds"
        down = chain(t, "to", symbol("0^{+}"))
        parts += phrase(" It tends to {} along {} as {}.", goal, series(path), down)
    return parts


def extrema_document(record: Extremes, options: Options) -> Document:
    doc = Document("Infimum and supremum", record.box, options.names)
    f, t, judgement = doc.fresh("f", "F"), doc.fresh("t", "s"), record.judgement
    scope = [" for ", series(memberships(record.box))] if record.box else []
    doc.say("Let {}{}.", Shown(chain(f, "=", record.f)), scope)
    with doc.binding({T: t}):
        define(doc, record.f)
    defined = judgement.findings[0]
    if judgement.verdict is Verdict.refuted and defined.theorem is not None:
        words = counterexample(defined.theorem, 6, (record.f,), f)
        doc.say("{} {}", Strong("It is not defined everywhere."), words)
        return doc
    if not judgement.verdict:
        doc.say("{} {}", Strong("Not settled."), Prose(doc, {}).sentence(judgement.reason))
    count = options.digits or record.digits
    for word, operator, extreme in (
        ("Infimum.", r"\inf", record.infimum),
        ("Supremum.", r"\sup", record.supremum),
    ):
        value = _value(doc, symbol(f"{operator} {f.value}"), extreme, count)
        doc.say("{} We have {}.{}", Strong(word), Shown(value), _argument(extreme, t))
    return doc
