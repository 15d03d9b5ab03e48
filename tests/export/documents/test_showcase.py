"""The examples that typeset results."""

import json
import runpy
from pathlib import Path

from typesetting import compile_latex

EXAMPLES = Path(__file__).parents[3] / "examples"


def test_the_table_of_inverses_compiles(program, tmp_path, capsys):
    runpy.run_path(str(EXAMPLES / "inverse_table.py"), run_name="__main__")
    table = capsys.readouterr().out
    assert r"\ln{\left(\frac{y}{1 - y} \right)}" in table
    compile_latex(program("pdflatex"), tmp_path, table)


def test_the_notebook_runs_and_its_results_show_as_mathematics(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = json.loads((EXAMPLES / "tour.ipynb").read_text("utf-8"))
    assert notebook["nbformat"] == 4
    scope = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), scope)
    assert scope["d"] and scope["proof"] and scope["inverse"] and scope["again"]
    assert scope["failing"].verdict == "refuted"
    assert r"\Theta(x) =" in scope["d"]._repr_markdown_()
