"""The plain records of a derivation. Formulas are as typed; `unfold` gives their core terms."""

from dataclasses import dataclass

from symufa._inverse.record import Inversion, Line
from symufa._search.records import Judgement
from symufa._terms.box import Box, Interval
from symufa._terms.term import Term
from symufa._verdict import Verdict, joint

HYPOTHESES = ("f_continuous", "hidden_continuous", "hidden_nonzero", "sigma_invertible", "range")


@dataclass(frozen=True)
class Problem:
    f: tuple[Term, ...]  # one per output
    sigma: tuple[Term, ...]  # one per output, in `t`
    branch: tuple[Interval | None, ...]  # one per output; None asks for it to be chosen
    g: Term  # in `t`
    delta: tuple[Term, ...]  # one per input
    bias: Term
    inputs: Box
    parameters: Box
    listed: bool  # whether f was given as a list

    @property
    def box(self) -> Box:
        """The inputs, then the parameters."""
        return Box([*self.inputs.items(), *self.parameters.items()])


@dataclass(frozen=True)
class Solution:
    problem: Problem
    z: Term  # Σ x_k δ_k + bias
    alpha: Term  # g(z)
    inversions: tuple[Inversion, ...]  # one per output, on the branch that was used
    preimages: tuple[
        Term, ...
    ]  # σ_j⁻¹(f_j), tidied; an `inverse` term where no closed form is known
    theta: tuple[Term, ...]  # preimage / α, tidied
    hypotheses: dict[str, Judgement]  # under the keys in HYPOTHESES
    steps: tuple[tuple[Line, ...], ...]  # for each output, from σ⁻¹ to Θ

    @property
    def verdict(self) -> Verdict:
        return joint(judgement.verdict for judgement in self.hypotheses.values())
