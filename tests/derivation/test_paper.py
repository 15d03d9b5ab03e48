"""The paper's hypotheses, word for word."""

import pytest
import sympy

import symufa

KEYS = (
    "f_continuous",
    "g_continuous",
    "g_nonzero",
    "sigma_c1",
    "sigma_derivative_nonzero",
    "range",
)


def paper(f="x", on="[0, 1]", **options):
    return symufa.derive(f, on, timeout=120, **options).paper_hypotheses()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"g": "t - 2", "delta": 3}, "pppppp"),
        ({"f": "1/4", "sigma": "sigmoid"}, "pppppr"),
        ({"f": "1/2", "sigma": "sigmoid"}, "pppppp"),
        ({"g": "tanh", "bias": 1}, "pprppp"),
        ({"g": "1/t", "bias": 1}, "pruppp"),
        ({"g": "1 + floor(t)", "delta": 0}, "prpppp"),
        ({"f": "1/x"}, "rppppu"),
        ({"f": ["x", "x + 1"]}, "pppppr"),
        ({"on": "[-1, 1]", "sigma": "t^3"}, "pppprp"),
        ({"on": "[-1, 1]", "sigma": "t*abs(t)"}, "pppprp"),
        ({"on": "[-1, 1]", "sigma": "t + t*abs(t)"}, "pppppp"),
        ({"on": "[-1, 1]", "sigma": "2*t + 1e-30*abs(t)"}, "ppprup"),
        ({"on": "[-1, 1]", "sigma": "cbrt"}, "ppprup"),
        ({"f": "x/2", "on": "[-1, 1]", "sigma": "elu"}, "pppppp"),
        ({"f": "x/2", "on": "[-1, 1]", "sigma": "selu"}, "ppprup"),
        ({"sigma": "relu"}, "pppppp"),
        ({"f": "x^2", "on": "[-1, 1]", "sigma": "relu"}, "ppprup"),
        ({"sigma": "sqrt"}, "ppprup"),
        ({"sigma": "t^(3/2)"}, "pppprp"),
        ({"f": "-x", "sigma": "log"}, "pppruu"),
    ],
)
def test_verdicts(options, expected):
    found = paper(**options)
    assert tuple(found) == KEYS
    assert "".join(proof.verdict[0] for proof in found.values()) == expected


def test_a_kink_is_the_witness():
    proof = paper(sigma="2*t + abs(t - 1/3)")["sigma_c1"]
    assert proof.witness == {"t": sympy.Rational(1, 3)}
    assert "from 1 to 3" in proof.reason


def test_a_kink_for_some_parameter():
    def verdict(slopes):
        sigma = "Piecewise((t, t > 0), (a*t, True))"
        return paper(on="[-1, 1]", sigma=sigma, parameters={"a": slopes})["sigma_c1"].verdict

    assert (verdict("[1, 1]"), verdict("[1/2, 1]")) == ("proved", "refuted")


def test_several_inputs_are_refused():
    with pytest.raises(symufa.InputError, match="one input"):
        paper("x*y")
