"""The map of how far the scanned surface moved."""
