"""Simulated rigs behind the interfaces of the real devices."""
