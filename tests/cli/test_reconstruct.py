"""symufa reconstruct"""

import io
import sys

import pytest

from symufa._cli import main

TABLE = "Probe;Zeit (s);Höhe (m, roh)\na;0;0,5\nb;1;0,75\n"


@pytest.fixture
def call(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(TABLE, "cp1252")

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(words)
        return stop.value.code, *capsys.readouterr()

    return run


NAMED = ("reconstruct", "t.csv", "--inputs", "zeit", "--outputs", "Höhe (m, roh)")


def test_report_and_values(call):
    status, out, _ = call(*NAMED, "--sigma", "sigmoid", "--g", "exp")
    assert status == 0 and out.splitlines()[-1].split() == ["3", "1", "0.75", "0.404156874819"]
    status, out, _ = call(*NAMED, "--g", "2", "--at", "1", "--at", "0.5", "--digits", "4")
    assert status == 2 and "0.3750" in out and "between samples" in out


def test_statuses(call):
    assert call(*NAMED, "--g", "tanh")[0] == 1
    assert call(*NAMED, "--timeout", "0")[0] == 3
    status, _, err = call("reconstruct", "t.csv")
    assert status == 2 and "t.csv: 2 cells" in err and "row 2, column 'Probe'" in err
    assert call("reconstruct", "missing.csv")[0] == 2


def test_files(call, tmp_path):
    assert call(*NAMED, "--output", "r.json", "--plot", "r.png")[0] == 0
    status, out, _ = call("check", "r.json")
    assert status == 0 and "2 input, 2 hidden, 2 output" in out
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")
    assert call(*NAMED, "--output", "t.csv")[0] == 2
    assert (tmp_path / "t.csv").read_text("cp1252") == TABLE


def test_standard_input(call, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"0,3\n")))
    assert call("reconstruct", "-", "--export", "csv", "--digits", "2")[:2] == (
        0,
        "x,y,theta\n0,3,6.0\n",
    )


def test_a_grid(call):
    words = "-x*y", "--on", "[0, 2]", "--grid", "x=[1, 2], y=2", "--g", "1", "--digits", "1"
    out = call("reconstruct", *words, "--export", "csv")[1]
    assert out.split() == ["x,y,f,theta", "1,0,0,0", "1,2,-2,-2", "2,0,0,0", "2,2,-4,-4"]
