"""The complete list of inference rules. A certificate names them, so a name never changes."""

from collections.abc import Callable

from symufa._kernel import calculus, inversion, refutations, regions, regularity, signs
from symufa._kernel.statements import Statement

Rule = Callable[..., list[Statement]]

_RULES: tuple[Rule, ...] = (
    regions.each,
    regions.split,
    regions.puncture,
    regions.peel,
    regions.widen,
    regions.fix,
    regions.forget,
    regions.cases,
    regions.assumption,
    regions.vacuous,
    regions.resolve,
    regions.either,
    signs.enclose,
    signs.taylor,
    signs.constant,
    signs.identity,
    signs.strengthen,
    signs.both,
    signs.product,
    signs.total,
    signs.strip,
    signs.generalise,
    signs.eliminate,
    signs.descartes,
    calculus.from_end,
    calculus.contact,
    calculus.concave,
    calculus.convex,
    calculus.direction,
    calculus.slope,
    calculus.between,
    calculus.expand,
    calculus.glue,
    regularity.regular,
    regularity.guarded,
    regularity.compose,
    regularity.paste,
    refutations.one_fails,
    refutations.weaker_fails,
    refutations.counterexample,
    refutations.crossing,
    refutations.unguarded,
    refutations.jump,
    refutations.turn,
    refutations.missed,
    inversion.cut_branch,
    inversion.take_end,
    inversion.restate,
    inversion.choose,
    inversion.undo,
    inversion.arrive,
    inversion.ferrari,
)
RULES = {rule.__name__: rule for rule in _RULES}
