"""Write a report, and export it for a paper."""
