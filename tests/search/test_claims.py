"""Whole claims through the public interface, with witnesses checked by mpmath."""

import re
from pathlib import Path

import pytest
import sympy
from mpmath import mp
from reference import Undefined, term, value

import symufa

LINES = Path(__file__).with_name("claims.txt").read_text("utf-8").splitlines()
CASES = [line.split(" ; ") for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize(("holds", "claim", "on"), CASES, ids=[f"{c} on {b}" for _, c, b in CASES])
def test_claim(holds, claim, on, tmp_path):
    proof = symufa.prove(claim, dict(re.findall(r"(\w+)=(.*?[\])])(?: |$)", on)) or on, timeout=120)
    assert proof.verdict == ("proved" if holds == "true" else "refuted"), proof.reason
    (tmp_path / "proof.json").write_text(proof.export("json"), "utf-8")
    assert symufa.load(tmp_path / "proof.json").reason == proof.reason
    if holds == "false" and not any(isinstance(x, sympy.Interval) for x in proof.witness.values()):
        left, relation, right = re.fullmatch(r"(.*) (<|<=|>|>=|!=) (.*)", claim).groups()
        with mp.workdps(400):
            point = {name: mp.mpf(x.evalf(400)) for name, x in proof.witness.items()}
            try:
                gap = value(term(left), point, wary=True) - value(term(right), point, wary=True)
            except Undefined:
                return
            assert (abs(gap) if relation == "!=" else gap if ">" in relation else -gap) < 1e-300


def test_a_zero_with_no_closed_form_gets_a_narrow_interval():
    where = symufa.prove("(cos(x) - x)^2 != 0", "[0, 1]").witness["x"]
    assert where.inf < mp.findroot(lambda x: mp.cos(x) - x, 0.7) < where.sup
    assert where.sup - where.inf < 1e-6


def test_chains_parameters_and_sympy_input():
    x = sympy.Symbol("x")
    assert symufa.prove("0 < sigmoid(x) < 1", "(-oo, oo)")
    assert symufa.prove("0 < x <= 1", "[0, 1]").witness == {"x": 0}
    assert symufa.prove("a*x <= x", "[0, oo)", parameters={"a": "(0, 1)"})
    assert symufa.prove(sympy.exp(x) >= 1 + x, {x: sympy.Interval(-1, 1)})
    assert symufa.prove("22/7 > pi") and symufa.prove("x >= 0", parameters={"x": "[0, 1]"})
    with pytest.raises(symufa.InputError, match="on: it is missing; give x, y an interval"):
        symufa.prove("y > x")


def test_unknown_says_what_was_left_open():
    proof = symufa.prove("sin(x) + sin(pi*x) < 2", "[0, oo)", timeout=0.3)
    assert proof.verdict == "unknown" and not proof and not proof.verdict
    assert "time ran out" in proof.reason and "x in [" in proof.reason
    assert symufa.prove("sin(x) < x^2 + 1", "[0, pi]", timeout=0).verdict == "unknown"


@pytest.mark.parametrize(
    ("claim", "false"),
    [
        ("9^9^9^9 > x", False),
        ("(x+1)^(10^12) >= 1", False),
        ("(x+1)^(10^12) - x^(10^12) > 10^(10^11)", True),
        ("sin(exp(exp(exp(30)))) < 2", False),
        ("sin(exp(exp(exp(30)))) > x", None),
        ("floor(exp(10^12)) > x", False),
        ("gamma(10^30 + x) > 1", False),
    ],
)
def test_huge_numbers_are_answered_or_left_open(claim, false):
    verdict = symufa.prove(claim, "[0, 1]", timeout=1).verdict
    assert verdict != {True: "proved", False: "refuted", None: "proved"}[false]
