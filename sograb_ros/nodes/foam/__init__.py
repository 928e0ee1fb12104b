"""The foam benchmark's nodes."""
