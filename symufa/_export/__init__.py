"""Plain records to LaTeX, Markdown, code, Coq, ONNX, CSV and plots."""
