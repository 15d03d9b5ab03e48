"""Section 2.3: ten inputs and two outputs, each output with an activation of its own.

The shape of the network is the paper's. The formulas are ours.
"""

import symufa

inputs = [f"x{k}" for k in range(1, 11)]
mean = f"({' + '.join(inputs)} + 1)/12"
wave = "sin(x1*x6 + x2*x7 + x3*x8 + x4*x9 + x5*x10)/2"

derivation = symufa.derive(
    [mean, wave],
    on=dict.fromkeys(inputs, "[0, 1]"),
    sigma=["sigmoid", "tanh"],
    g="exp",
    delta=[f"{k}/10" for k in range(1, 11)],
)
print(derivation.verdict)

point = {name: f"1/{k}" for k, name in enumerate(inputs, 1)}
weights, outputs = derivation.evaluate(point, digits=40), derivation.forward(point, digits=40)
for formula, weight, output in zip(derivation.theta, weights, outputs, strict=True):
    print(f"\nTheta   = {formula}\n        = {weight}\nnetwork = {output} = {output.exact}")
