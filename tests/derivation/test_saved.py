"""Saved derivations load as they were, and nothing in them is taken on trust."""

import json
from pathlib import Path

import pytest

import symufa
from symufa._search.prover import Prover

PROBLEMS = {
    "plain": {"f": "sin(x)/4 + 0.5", "sigma": "sigmoid", "g": "exp"},
    "numeric": {"f": ["x", "x^2 + sin(x^2)/2"], "sigma": "t + sin(t)/2", "delta": "x"},
    "root": {"f": "x - 1/10", "sigma": "gelu"},
    "third piece": {"f": "x - 5", "sigma": "t^3 - 3*t"},
    "names": {"f": "t*y", "on": {"y": "[1, 2]", "t": "(0, pi]"}, "sigma": "exp", "delta": [1, "y"]},
    "parameter": {"f": "x", "sigma": "max(t, a*t)", "parameters": {"a": "(0, 1)"}},
    "range": {"f": "2*x", "sigma": "tanh"},
    "three faults": {"f": "1/x", "sigma": "t^2", "branch": "[-1, 1]", "g": "tanh"},
    "no time": {"f": "x/2", "sigma": "tanh", "timeout": 0},
}


def derive(name):
    return symufa.derive(**{"on": "[0, 1]", "timeout": 120} | PROBLEMS[name])


@pytest.fixture
def load(tmp_path):
    def through_a_file(data):
        (tmp_path / "saved.json").write_text(json.dumps(data), "utf-8")
        return symufa.load(tmp_path / "saved.json")

    return through_a_file


@pytest.mark.parametrize("name", PROBLEMS)
def test_loading_runs_no_search_and_gives_the_same(name, load, monkeypatch):
    original = derive(name)
    data = json.loads(original.export("json"))
    monkeypatch.setattr(Prover, "prove", lambda *_: pytest.fail("loading searched"))
    loaded = load(data)
    assert (loaded.verdict, loaded.branch) == (original.verdict, original.branch)
    for key, proof in original.hypotheses.items():
        assert loaded.hypotheses[key].verdict == proof.verdict
        assert loaded.hypotheses[key].witness == proof.witness
        assert loaded.hypotheses[key].reason == proof.reason or name == "no time"
    assert loaded.theta == original.theta or name == "no time"
    assert load(json.loads(loaded.export("json"))).theta == loaded.theta


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("plain", ["problem", "f"], "sin(x) + 0.5"),
        ("plain", ["problem", "f"], "sin(x)/5 + 0.5"),
        ("plain", ["problem", "on", "x"], "[0, 1/0]"),
        ("plain", ["problem", "g"], "t"),
        ("plain", ["problem", "delta", 0], "1/x"),
        ("plain", ["problem", "bias"], "1"),
        ("plain", ["problem", "sigma", 0], "tanh(t)"),
        ("plain", ["problem", "branch", 0], "[0, 1]"),
        ("plain", ["theta", 0], "exp(-x)*log(sin(x) + 2)"),
        ("plain", ["findings"], {}),
        ("plain", ["inversions"], []),
        ("plain", ["pieces"], []),
        ("plain", ["hypotheses", "range"], "unknown"),
        ("range", ["verdict"], "proved"),
        ("range", ["problem", "f"], "x/2"),
        ("range", ["findings", "f1 in image 1", "verdict"], "proved"),
        ("range", ["remedies", "range", "changes", 0, 2], "t/2"),
        ("range", ["remedies", "range", "changes", 0, 1], -1),
        ("range", ["remedies", "range", "changes", 0, 0], "listed"),
        ("three faults", ["remedies", "hidden_nonzero", "changes", 0, 2], "-1"),
    ],
)
def test_a_changed_file_fails_its_check(name, path, value, load):
    data = place = json.loads(derive(name).export("json"))
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    with pytest.raises(symufa.CertificateError):
        load(data)


def test_a_branch_with_no_closed_form_may_be_given_again(load):
    again = symufa.derive("x", "[0, 1]", sigma="gelu", branch=derive("root").branch, timeout=120)
    assert again and load(json.loads(again.export("json"))).branch == again.branch


def test_theta_may_be_written_another_way(load):
    data = json.loads(derive("plain").export("json"))
    data["theta"] = ["(log(2 + sin(x)) - log(2 - sin(x)))/exp(x)"]
    assert load(data).theta == derive("plain").theta


@pytest.mark.parametrize("name", ["plain", "numeric", "range"])
def test_files_in_format_1_still_load(name):
    saved = Path(__file__).parents[1] / "fixtures" / "format-1" / f"derivation-{name}.json"
    loaded, fresh = symufa.load(saved), derive(name)
    assert (loaded.verdict, loaded.theta) == (fresh.verdict, fresh.theta)
