"""Terms, boxes, the parser, derivatives, exact normal forms and the activation catalogue."""
