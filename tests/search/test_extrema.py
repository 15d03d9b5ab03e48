import pickle

import pytest
import sympy
from mpmath import mp

import symufa


@pytest.mark.parametrize(
    ("f", "on", "infimum", "supremum"),
    [
        ("x*exp(-x)", "[0, 5]", "0", "exp(-1)"),
        ("silu(x)", "(-oo, oo)", "-LambertW(exp(-1))", "oo"),
        ("sigmoid(x)", "(-oo, oo)", "0", "1"),
        ("x^x", "(0, 2]", "exp(-exp(-1))", "4"),
        ("abs(x - 1/3) + 1", "[0, 1]", "1", "5/3"),
        ("x - floor(x)", "[0, 3]", "0", "1"),
        ("sqrt(1 - x^2) + x", "[-1, 1]", "-1", "sqrt(2)"),
        ("log(x)", "(0, oo)", "-oo", "oo"),
        ("sin(x)^2 + cos(x)^2", "[0, 1]", "1", "1"),
        ("x*y", "[-1, 2]", "-2", "4"),
        ("x^2 + y^2 - x*y + x", "(-oo, oo)", "-1/3", "oo"),
    ],
)
def test_exact_extrema(f, on, infimum, supremum, tmp_path):
    (tmp_path / "e.json").write_text(symufa.extrema(f, on, timeout=120).export("json"), "utf-8")
    found = pickle.loads(pickle.dumps(symufa.load(tmp_path / "e.json")))
    assert found.verdict == "proved"
    assert (found.infimum.exact, found.supremum.exact) == sympy.sympify((infimum, supremum))


@pytest.mark.parametrize(
    ("f", "on", "reference", "start", "digits"),
    [
        ("gelu(x)", "(-oo, oo)", lambda x: x * mp.ncdf(x), -0.75, 70),
        ("gamma(x)", "(0, oo)", mp.gamma, 1.46, 40),
        ("sin(x)/x", "(0, 10]", mp.sinc, 4.5, 40),
    ],
)
def test_minima_with_no_closed_form_agree_with_mpmath(f, on, reference, start, digits):
    least = symufa.extrema(f, on, digits=digits, timeout=120).infimum
    with mp.workdps(2 * digits + 40):
        expected = reference(mp.findroot(lambda x: mp.diff(reference, x), start))
        assert least.lower <= expected <= least.upper
        assert least.upper - least.lower <= abs(expected) * mp.mpf(10) ** -digits
    assert least.exact is None


def test_undefined_is_refuted_and_unknown_still_encloses():
    assert symufa.extrema("1/x", "[-1, 1]").witness == {"x": 0}
    found = symufa.extrema("sin(x) + sin(pi*x)", "[0, oo)", timeout=0.5)
    assert found.verdict == "unknown"
    assert found.supremum.lower <= 2 <= found.supremum.upper
