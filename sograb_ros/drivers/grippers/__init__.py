"""Parallel jaws of any make, each behind a link."""
