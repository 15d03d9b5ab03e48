"""Write the inverses of the common activations as a LaTeX table.

python examples/inverse_table.py > inverses.tex && pdflatex inverses.tex
"""

import sympy

import symufa

# Each activation, with the branch to invert it on; None lets symufa choose.
ACTIVATIONS = {
    "sigmoid": None,
    "tanh": None,
    "softplus": None,
    "softsign": None,
    "logsigmoid": None,
    "relu": "[0, oo)",
    "leaky_relu": None,
    "elu": None,
    "hardsigmoid": "[-3, 3]",
    "hardswish": "[-3/2, oo)",
    "silu": "[-1, oo)",
    "gelu": "[0, oo)",
    "mish": "[0, oo)",
}
DOCUMENT = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\begin{document}
\begin{center}
\small
\begin{tabular}{llll}
\hline
$\sigma$ & branch & image & $\sigma^{-1}(y)$ \\
\hline
%s
\hline
\end{tabular}
\end{center}
\end{document}"""


def typeset(formula):
    return rf"$\displaystyle {sympy.latex(formula, ln_notation=True, inv_trig_style='full')}$"


def row(name, branch):
    inverse = symufa.invert(name, on=branch, timeout=60)
    if not inverse.verdict:
        raise SystemExit(f"{name}: the verdict is {inverse.verdict}")
    cells = [name.replace("_", r"\_"), typeset(inverse.branch), typeset(inverse.image)]
    cells.append(typeset(inverse.expr) if inverse.closed_form else "no closed form found")
    return r"\noalign{\smallskip}" + " & ".join(cells) + r" \\ \noalign{\smallskip}"


def main():
    print(DOCUMENT % "\n".join(row(name, branch) for name, branch in ACTIVATIONS.items()))


if __name__ == "__main__":
    main()
