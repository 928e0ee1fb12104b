"""The one reader of tables (CSV, TSV, columns of spaces, XLSX), and the CSV writer."""

from sograb_ros.tables.reader import read_table
from sograb_ros.tables.table import Column, Table, name_key
from sograb_ros.tables.writer import write_csv

__all__ = ["Column", "Table", "name_key", "read_table", "write_csv"]
