"""Terms, boxes, the parser, derivatives and the activation catalogue."""
