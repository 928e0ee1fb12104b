"""The one reader of tables (CSV, TSV, columns of spaces, XLSX, XLS), and the CSV writer."""

from sograb_ros.tables.reader import read_blocks, read_table
from sograb_ros.tables.table import Column, Table, name_key
from sograb_ros.tables.writer import write_csv

__all__ = ["Column", "Table", "name_key", "read_blocks", "read_table", "write_csv"]
