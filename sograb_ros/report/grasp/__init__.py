"""The report of grasp runs and tables of scores."""

from sograb_ros.report.grasp.contents import sections

__all__ = ["sections"]
