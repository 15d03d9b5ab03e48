"""Refutations are about the problem that was asked, and their remedies can be followed."""

import json
import re
from fractions import Fraction

import pytest

import symufa
from symufa._api.reading import read_interval
from symufa._derivation import proposals
from symufa._inverse import invert

SIGNED = {"a": "[-1, 1]"}
NARROW = "(t - 1)^3/3 - exp(t)*(t - 1)/10^20"  # It turns at about 1 + 1.6e-10.


@pytest.fixture
def load(tmp_path):
    def through_a_file(result, change=lambda data: None):
        change(data := json.loads(result.export("json")))
        (tmp_path / "saved.json").write_text(json.dumps(data), "utf-8")
        return symufa.load(tmp_path / "saved.json")

    return through_a_file


@pytest.mark.parametrize(
    "sigma", ["t + sign(a)", "t + floor(a)", "Piecewise((t, a > 0), (-t, True))"]
)
def test_a_jump_in_a_parameter_does_not_refute_an_inverse(sigma, load):
    inverse = symufa.invert(sigma, "[1, 2]", parameters=SIGNED, timeout=60)
    assert "refuted" not in (inverse.verdict, load(inverse).verdict)
    derived = symufa.derive("x", "[0, 1]", sigma=sigma, parameters=SIGNED, timeout=3)
    assert derived.hypotheses["sigma_invertible"].verdict != "refuted"


@pytest.mark.parametrize("sigma", ["t + a*sign(t)", "t^2 + a", "t + 1/a", "t + sign(t - a)"])
def test_a_failure_at_one_value_of_a_parameter_does(sigma, load):
    inverse = symufa.invert(sigma, "[-2, 2]", parameters=SIGNED, timeout=60)
    assert inverse.verdict == load(inverse).verdict == "refuted"


@pytest.mark.parametrize(
    ("sigma", "on"), [(NARROW, "[1 + 1/10^12, 2]"), ("(t - 1/3 - 1/10^40)^2", "[0, 1]")]
)
def test_the_branch_in_a_remedy_can_be_typed_in(sigma, on, monkeypatch):
    monkeypatch.setattr(invert, "_REMEDY_SECONDS", 60)
    reason = symufa.invert(sigma, on, timeout=120).reason
    (branch,) = re.findall(r"It is invertible on (.*): use that branch", reason)
    assert symufa.invert(sigma, branch, timeout=60)


def test_a_box_that_is_narrower_than_its_bounds_is_not_cut_outside_itself():
    narrow = read_interval("[1/3, 1/3 + 1/10^29]")
    assert proposals._halves(narrow) == [narrow]
    assert len(proposals._halves(read_interval("[1/3, 1]"))) == 2


def test_a_repeated_summand_has_a_closed_form():
    inverse = symufa.invert("(t + 2)*(t + t)", timeout=60)
    assert inverse.closed_form and inverse.expr.subs("y", 6) == 1


@pytest.mark.parametrize(
    ("f", "sigma", "branch"),
    [
        ("x", "t^2", "[5, 6]"),  # a part of a piece
        ("x", "t^2", "[-1, 1]"),  # not monotone
        ("x", "t^2", "(-oo, oo)"),  # as if there were no piece
        ("x - 5", "t^3 - 3*t", "[-1, 1]"),  # the first piece, without the third
    ],
)
def test_a_refutation_on_one_branch_does_not_pass_for_one_on_all(f, sigma, branch, load):
    def forge_derivation(data):
        data["problem"]["branch"], data["remedies"] = [None], {}
        data["pieces"] = [{"branches": [branch] * (branch != "(-oo, oo)"), "settled": True}]

    def forge_table(data):
        data["problem"]["branch"] = [None]

    for solve, options, forge in (
        (symufa.derive, {}, forge_derivation),
        (symufa.reconstruct, {"grid": 2}, forge_table),
    ):
        options |= {"on": "[0, 1]", "sigma": sigma, "timeout": 60}
        refuted = solve(f, branch=branch, **options)
        assert solve(f, **options) and load(refuted).verdict == "refuted"
        with pytest.raises(symufa.CertificateError, match="monotone pieces"):
            load(refuted, forge)


@pytest.mark.parametrize("sigma", ["t^2", "gelu", "sin", "floor", "sqrt"])
def test_a_refutation_on_all_pieces_loads(sigma, load):
    options = {"on": "[0, 1]", "sigma": sigma, "timeout": 60}
    for result in (
        symufa.derive("x - 5", **options),
        symufa.reconstruct("x - 5", grid=2, **options),
    ):
        if sigma != "floor":  # It has more cells than are looked at.
            assert result.verdict == "refuted"
        assert (load(result).verdict, load(result).reason) == (result.verdict, result.reason)


def test_a_rescaling_does_not_spoil_a_row_where_alpha_is_zero():
    outputs = [Fraction(1, 2), Fraction(2)]
    reason = symufa.reconstruct({"x": [0, 1], "y": outputs}, sigma="sigmoid", g="tanh").reason
    scale, shift, bias = re.search(
        r"to (\S+)\*y - (\S+), .*; and use bias = (.*)\.", reason
    ).groups()
    rescaled = [Fraction(scale) * y - Fraction(shift) for y in outputs]
    assert symufa.reconstruct({"x": [0, 1], "y": rescaled}, sigma="sigmoid", g="tanh", bias=bias)
