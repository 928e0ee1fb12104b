"""Rigs, plans, run folders and bags."""
