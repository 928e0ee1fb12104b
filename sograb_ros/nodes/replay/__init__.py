"""Run processing nodes against recorded bags."""
