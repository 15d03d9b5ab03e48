"""Section 2.1: one input, one output and a constant weight δ."""

import symufa

F = "sin(x)/4 + 1/2"

derivation = symufa.derive(F, on="[0, 1]", sigma="sigmoid", g="exp", delta=2)
print(derivation.verdict, derivation.theta)
print("Theta(1/3)   =", derivation.evaluate("1/3", digits=50))
print("network(1/3) =", derivation.forward("1/3", digits=50))

# A symbolic weight gives the theorem's "for all δ" in one proof.
every = symufa.derive(
    F, on="[0, 1]", sigma="sigmoid", g="exp", delta="d", parameters={"d": "(-oo, oo)"}
)
print(every.verdict, every.theta)

# The paper's own hypotheses are not enough. Here they all hold, and Θ has a pole.
pole = symufa.derive("x", on="[0, 1]", sigma="identity", g="t - 2", delta=3)
print("the paper's hypotheses hold:", all(pole.paper_hypotheses().values()))
print(pole.verdict, pole.theta, pole.hypotheses["hidden_nonzero"].witness)
