"""The `sograb` command."""
