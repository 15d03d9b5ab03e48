"""Tables and the sample network; networks with constant weights."""
