import json
import pickle

import mpmath
import pytest
import sympy

import symufa
from symufa import CertificateError, DomainError, InputError, UndecidedError

Interval, oo = sympy.Interval, sympy.oo


def invert(*args, **options):
    return symufa.invert(*args, **{"timeout": 120} | options)


@pytest.mark.parametrize(
    ("sigma", "on", "image"),
    [
        ("sigmoid", None, Interval.open(0, 1)),
        ("relu", None, Interval(0, oo)),
        ("elu", None, Interval.open(-1, oo)),
        ("tan", None, Interval(-oo, oo)),
        ("cos", "(0, pi]", Interval.Ropen(-1, 1)),
        ("sin(t)/t", "(0, pi]", Interval.Ropen(0, 1)),
        ("t*exp(t)", "(-oo, -1]", Interval.Ropen(-sympy.exp(-1), 0)),
        ("x^2", {"x": (1, 3)}, Interval(1, 9)),
    ],
)
def test_image(sigma, on, image):
    found = invert(sigma, on)
    assert found and found.image == image and found.steps


def test_an_end_with_no_closed_form():
    found = invert("gelu")
    with mpmath.workdps(60):
        t = mpmath.findroot(lambda t: mpmath.ncdf(t) + t * mpmath.npdf(t), -0.75)
        assert abs(found.branch.start.evalf(50) - t) < 1e-49
        assert abs(found.image.start.evalf(50) - t * mpmath.ncdf(t)) < 1e-49
    assert not found.closed_form and found.expr is None
    assert pickle.loads(pickle.dumps(found.branch.start)) == found.branch.start
    with pytest.raises(DomainError, match=r"\[-0.1699712075…, oo\)"):
        found.evaluate("-0.17")


def test_a_formula_is_not_used_outside_the_image():
    found = invert("sqrt")
    assert found.expr == sympy.Symbol("y") ** 2 and found.evaluate(0).exact == 0
    with pytest.raises(DomainError, match=r"-2 is outside \[0, oo\)"):
        found.evaluate(-2)


def test_parameters():
    found = invert("a*tanh(t)", parameters={"a": "(0, 2]"})
    assert found.image.end == sympy.Symbol("a")
    assert float(found.evaluate({"y": 1, "a": 2})) == float(found.evaluate([1, 2]))
    assert float(found.evaluate([1, 2])) == pytest.approx(0.5493061443340549, 1e-15)
    for point in ([1, 1], [1, 3]):
        with pytest.raises(DomainError):
            found.evaluate(point)
    kepler = invert("t - e*sin(t)", parameters={"e": "[0, 1)"}).evaluate(["1", "1/2"], 40)
    with mpmath.workdps(60):
        assert abs(kepler.lower - mpmath.sin(kepler.lower) / 2 - 1) < 1e-39


@pytest.mark.parametrize(
    ("sigma", "on"), [("sin", "[0, 5]"), ("gelu", "[-3, 3]"), ("log", "[0, 1]")]
)
def test_a_refutation_ends_with_a_branch_that_works(sigma, on):
    found = invert(sigma, on)
    assert found.verdict == "refuted" and set(found.witness) == {"t"} and found.image is None
    other = found.reason.split("It is invertible on ")[1].split(":")[0]
    assert invert(sigma, other)


def test_no_time_gives_unknown_and_values_are_still_certified():
    found = symufa.invert("t + sin(t)/3", "(-oo, oo)", timeout=0)
    assert found.verdict == "unknown" and not found.closed_form
    assert str(found.evaluate("1 + sin(1)/3", 5)) == "1.0000"
    assert symufa.invert("gelu_tanh", timeout=0).verdict == "unknown"
    with pytest.raises(UndecidedError):
        invert("sin", "[0, 3]").evaluate("1/2")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"sigma": "sigmiod"}, "sigma: .*sigmoid"),
        ({"sigma": "t*u"}, "sigma: .*one variable"),
        ({"sigma": "t", "on": "[1, 0]"}, "on: .*reversed"),
        ({"sigma": "t*y", "parameters": {"y": "[1, 2]"}}, "parameters: .*rename"),
        ({"sigma": "t", "timeout": -1}, "timeout"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(InputError, match=words):
        invert(**arguments)


def test_the_sympy_function():
    theta = symufa.derive("x", on="[0, 1]", sigma="t + sin(t)/2", g="1", timeout=120).theta
    x = sympy.Symbol("x")
    assert str(theta) == "σ⁻¹(x)" == sympy.pretty(theta) and r"\sigma^{-1}" in sympy.latex(theta)
    assert pickle.loads(pickle.dumps(theta)) == theta
    with mpmath.workdps(70):
        t = mpmath.findroot(lambda t: t + mpmath.sin(t) / 2 - mpmath.mpf(1) / 3, 0)
        t, slope = sympy.Float(t, 70), sympy.Float(1 / (1 + mpmath.cos(t) / 2), 70)
    third = sympy.Rational(1, 3)
    assert abs(theta.subs(x, third).evalf(60) - t) < 1e-59
    assert abs(theta.evalf(60, subs={x: third}) - t) < 1e-59
    assert abs(theta.diff(x).subs(x, third).evalf(30) - slope) < 1e-29
    assert sympy.lambdify(x, theta, "math")(1 / 3) == pytest.approx(float(t), 1e-15)


def reloaded(data, tmp_path):
    (tmp_path / "inverse.json").write_text(json.dumps(data), "utf-8")
    return symufa.load(tmp_path / "inverse.json")


@pytest.mark.parametrize(
    "arguments",
    [
        {"sigma": "silu"},
        {"sigma": "gelu"},
        {"sigma": "sin", "on": "[0, 5]"},
        {"sigma": "max(t, a*t)", "parameters": {"a": "(0, 1)"}},
        {"sigma": "mish", "timeout": 0},
    ],
    ids=str,
)
def test_saving_and_pickling(arguments, tmp_path):
    found = invert(**arguments)
    text = found.export("json")
    for twin in (reloaded(json.loads(text), tmp_path), pickle.loads(pickle.dumps(found))):
        for name in ("verdict", "reason", "expr", "branch", "image", "steps", "witness"):
            assert getattr(twin, name) == getattr(found, name)
        assert twin.export("json") == text


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data.update(branch="(-oo, oo)"),
        lambda data: data.update(sigma="t^2 + 1"),
        lambda data: data["inverse"].update(formula="-sqrt(y)"),
        lambda data: data["limits"]["high"].update(value=-1),
        lambda data: data.update(
            monotone={"verdict": "unknown", "left_open": ""}, verdict="unknown"
        ),
    ],
)
def test_an_edited_file_is_refused(edit, tmp_path):
    data = json.loads(invert("t^2").export("json"))
    edit(data)
    with pytest.raises(CertificateError):
        reloaded(data, tmp_path)


def test_a_branch_can_be_passed_back_in():
    found = invert("gelu")
    assert invert("gelu", found.branch).image == found.image
