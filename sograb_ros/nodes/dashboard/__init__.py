"""What the operator sees and does: the RViz dashboard and the terminal console."""
