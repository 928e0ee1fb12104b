"""Polynomials that turn a device's raw signal into newtons, highest power first."""

Formula = tuple[float, ...]

PAPER_2F85: Formula = (87.6, -216.0, 191.4, 0.18)  # from amperes, fitted between 0 and 1 A
PAPER_RG6: Formula = (0.8678, -2.13)  # from the target force in newtons
UNCHANGED: Formula = (1.0, 0.0)
