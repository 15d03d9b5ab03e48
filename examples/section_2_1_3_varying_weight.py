"""Section 2.1.3: the weight δ is a continuous function of x."""

import symufa

RUNGE = "1/(1 + 25*x^2)"

# cos has zeros, but z = 3x/(1 + x²) stays within ±3/2 and never meets them.
derivation = symufa.derive(RUNGE, on="[-5, 5]", sigma="softplus", g="cos", delta="3/(1 + x^2)")
print(derivation.verdict, derivation.theta)
print("Theta(2)   =", derivation.evaluate(2, digits=40))
print("network(2) =", derivation.forward(2, digits=40), "=", derivation.forward(2).exact)

# Not every continuous δ will do. A little more, and z passes π/2.
larger = symufa.derive(RUNGE, on="[-5, 5]", sigma="softplus", g="cos", delta="4/(1 + x^2)")
print(larger.verdict, larger.hypotheses["hidden_nonzero"].witness)
