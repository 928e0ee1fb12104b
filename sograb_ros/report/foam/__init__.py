"""The report of foam runs."""

from sograb_ros.report.foam.contents import sections

__all__ = ["sections"]
