"""SoGraB's five steps, by a robot or by hand."""
