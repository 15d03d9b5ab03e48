"""Section 2.2: several inputs, each with a weight of its own."""

import symufa

derivation = symufa.derive(
    "sin(x1)*cos(x2)/2 + x3/4",
    on={"x1": "[0, pi]", "x2": "[-pi, pi]", "x3": "[0, 1]"},
    sigma="tanh",
    g="sigmoid",
    delta=[1, "-1/2", "x1"],
)
point = {"x1": "pi/3", "x2": 1, "x3": "0.5"}
print(derivation.verdict, derivation.theta)
print("Theta   =", derivation.evaluate(point, digits=40))
print("network =", derivation.forward(point, digits=40))

# g = t - 3 has no zero on [1, 2], but it is applied to x1 + x2.
summed = symufa.derive("x1*x2", on="[1, 2]", g="t - 3")
print(summed.verdict, summed.hypotheses["hidden_nonzero"].witness)
