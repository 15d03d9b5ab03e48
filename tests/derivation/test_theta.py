"""Θ as a formula and as digits, against mpmath."""

import pickle
import random
from fractions import Fraction

import pytest
import sympy
from mpmath import mp, mpf
from reference import term, value

import symufa

x = sympy.Symbol("x")


def derive(f, on="[0, 1]", **options):
    return symufa.derive(f, on, **{"timeout": 120} | options)


@pytest.mark.parametrize(
    ("f", "options", "theta"),
    [
        (
            "sin(x)/4 + 1/2",
            {"sigma": "sigmoid", "g": "exp"},
            "exp(-x)*log((sin(x) + 2)/(2 - sin(x)))",
        ),
        ("x/2", {"sigma": "tanh", "g": "cosh"}, "atanh(x/2)/cosh(x)"),
        ("sigmoid(x^2)", {"sigma": "sigmoid", "g": 1}, "x^2"),
        ("1/(1 + exp(-exp(x)))", {"sigma": "sigmoid", "g": "exp"}, "1"),
        ("x^2 + sin(x^2)/2", {"sigma": "t + sin(t)/2", "g": 1}, "x^2"),
        ("x + 3", {"sigma": "elu", "g": 2}, "(x + 3)/2"),
        ("x", {"g": "1/(1 + t^2)"}, "x^3 + x"),
    ],
)
def test_theta_is_as_a_person_would_write_it(f, options, theta):
    derivation = derive(f, **options)
    assert repr(derivation) == f"<Derivation proved: Θ = {theta}>"
    assert derivation.closed_form


@pytest.mark.parametrize(
    ("f", "sigma"), [(2, "sigmoid"), (1, "sigmoid"), (-1, "sqrt"), ("-1 - x", "exp")]
)
def test_a_theta_with_no_value_anywhere_stays_unfolded(f, sigma):
    derivation = derive(f, sigma=sigma)
    assert "σ⁻¹" in str(derivation.theta) and not derivation.theta.has(sympy.I, sympy.zoo)
    with pytest.raises(symufa.DomainError):
        derivation.evaluate(0)


def test_sigma_is_not_cancelled_outside_its_branch():
    derivation = derive("sin(x)", "[0, 3]", sigma="sin", g=1)
    assert float(derivation.evaluate(3)) == pytest.approx(float(sympy.pi - 3))
    assert float(derive("x^2", "[-1, 1]", sigma="t^2", g=1).evaluate("-1/2")) == 0.5


TARGETS = ["sin(3*x)/3 + 1/2", "(x^2 + 1)/7", "sigmoid(x)", "exp(-x^2)/2", "0.25 + abs(x)/5"]
SIGMAS = ["sigmoid", "tanh", "softplus", "elu", "t^2", "t*exp(t)", "gelu", "t + sin(t)/2", "1/t"]
HIDDEN = ["exp", "sigmoid", "-1 - t^2", "1/(2 + cos(t))", "2*exp(1 - t)", "-3"]


@pytest.mark.parametrize("seed", range(30))
def test_the_network_gives_f_back(seed):
    rng = random.Random(seed)
    f, sigma, g = rng.choice(TARGETS), SIGMAS[seed % len(SIGMAS)], rng.choice(HIDDEN)
    delta, bias = rng.choice(["1", "-1/2", "x", "0"]), rng.choice(["0", "0.5"])
    derivation = derive(f, "[-2, 2]", sigma=sigma, g=g, delta=delta, bias=bias)
    assert derivation.verdict == "proved"
    at = Fraction(rng.randint(-200, 200), 100)
    theta, output = derivation.evaluate(at, digits=60), derivation.forward(at, digits=60)
    with mp.workdps(100):
        point = {"x": mpf(at.numerator) / at.denominator}
        z = value(term(f"x*({delta}) + {bias}"), point)
        hidden = value(term(f"{g}(t)" if g.isalpha() else g), {"t": z}) * mpf(theta)
        through = value(term(f"{sigma}(t)" if sigma.isalpha() else sigma), {"t": hidden})
        wanted = value(term(f), point)
        assert abs(through - wanted) < mpf(10) ** -55
        assert output.lower - mpf(10) ** -90 <= wanted <= output.upper + mpf(10) ** -90
        assert abs(derivation.theta.subs(x, sympy.Rational(at)).evalf(40) - mpf(theta)) < 1e-30


def test_lists_give_tuples():
    one, listed = derive("x"), derive(["x"])
    assert listed.theta == (one.theta,) and listed.branch == (one.branch,)
    assert listed.evaluate(1) == (one.evaluate(1),)
    pair = derive(["x", "x/2"], sigma="t^2", branch=["[0, oo)", "(-oo, 0]"], g=1)
    assert [v.exact for v in pair.evaluate("1/2")] == [sympy.sqrt(2) / 2, -sympy.Rational(1, 2)]
    assert derive(["x", "x/2"], sigma="t^2", branch=(-1, 0)).branch == (sympy.Interval(-1, 0),) * 2


@pytest.mark.parametrize("sigma", ["sinh", "t + sin(t)/2"])
def test_inputs_may_be_called_t_or_y(sigma):
    def theta(a, b):
        on = {a: "[0, 1]", b: "[1, 2]"}
        derivation = derive(f"{a} + 2*{b}", on, sigma=sigma, g="2 + t", delta=[b, 3])
        assert derivation
        return str(derivation.evaluate({a: "1/3", b: "3/2"}))

    assert theta("t", "y") == theta("y", "t") == theta("u", "v")


def test_parameters_are_arguments_after_the_inputs():
    parameters = {"a": "(0, 1)", "d": "(-oo, oo)"}
    found = derive("x", "[-1, 1]", sigma="max(t, a*t)", g="exp", delta="d", parameters=parameters)
    assert found
    assert found.evaluate([-1, "1/4", 2]).exact == -4 * sympy.exp(2)
    assert found.evaluate({x: 1, "d": 0, "a": 0.5}).exact == 1
    with pytest.raises(symufa.DomainError, match="a = 1 is outside"):
        found.evaluate([0, 1, 0])


@pytest.mark.parametrize(
    ("f", "options", "good", "bad"),
    [
        ("x/x", {}, 1, 0),
        ("x", {"g": "t"}, 1, 0),
        ("x", {"delta": "1/x"}, 1, 0),
        ("x", {"sigma": "sqrt"}, 0, -1),
        ("x", {"sigma": "sigmoid"}, "1/2", 1),
        ("x", {"sigma": "t + exp(t)", "branch": "[0, 1]"}, 1, "1/2"),
        ("x", {}, 1, "1 + 1e-100"),
    ],
)
def test_evaluate_answers_exactly_where_there_is_a_value(f, options, good, bad):
    derivation = derive(f, "[-1, 1]", **options)
    assert float(derivation.forward(good)) == pytest.approx(float(sympy.sympify(f).subs(x, good)))
    for method in (derivation.evaluate, derivation.forward):
        with pytest.raises(symufa.DomainError):
            method(bad)


def test_two_preimages_give_no_value():
    with pytest.raises(symufa.UndecidedError):
        derive("x", sigma="t^2", branch="[-1, 1]").evaluate("1/4")


def test_results_are_immutable_and_pickle():
    derivation = derive(["x/2", "x"], sigma=["tanh", "t + sin(t)/2"])
    with pytest.raises(AttributeError):
        derivation.verdict = "refuted"
    with pytest.raises(TypeError):
        derivation.hypotheses["range"] = None
    copy = pickle.loads(pickle.dumps(derivation))
    assert (copy.theta, copy.evaluate(1)) == (derivation.theta, derivation.evaluate(1))
    assert not copy.closed_form and "σ⁻¹" in str(copy.theta[1])


def test_steps_lead_from_sigma_to_theta():
    derivation = derive("x/2", sigma="2*tanh(t) - 1", g="exp")
    assert len(derivation.steps) >= 4
    assert "atanh" in str(derivation.steps[-1]) and "Θ" in str(derivation.steps[-1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"f": []}, "f: the list is empty"),
        ({"f": ["x", "sinn(x)"]}, "f 2: unknown function 'sinn'; did you mean sin"),
        ({"f": ["x", "x"], "sigma": ["exp"] * 3}, "sigma: .* a list of 2"),
        ({"sigma": ["exp"] * 2}, "sigma: .* a list of 1"),
        ({"f": "x*y", "delta": [1, 2, 3]}, "delta: .*each input: x, y"),
        ({"branch": ["[0, 1]", "[1, 2]"]}, "branch: .* a list of 1"),
        ({"branch": "[1, 0]"}, "branch: this interval is reversed"),
        ({"on": {"x": "[0, 1]"}, "delta": "d"}, "delta: unknown name 'd'"),
        ({"on": {}, "f": 1}, "on: from 1"),
        ({"g": ["exp"]}, "g: a formula is text"),
        ({"sigma": "t*y", "parameters": {"y": "[1, 2]"}}, "rename"),
        ({"timeout": -1}, "timeout"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(symufa.InputError, match=message):
        derive(**{"f": "x"} | options)


@pytest.mark.parametrize("point", [1, [1], [1, 2, 3], {"x": 1}, {"x": 1, "z": 1}, ["1/0", 1], None])
def test_bad_points(point):
    with pytest.raises(symufa.InputError):
        derive("x*y").evaluate(point)
