"""The one reader of tables (CSV, TSV, columns of spaces, XLSX, XLS), and the CSV writer."""

from sograb_ros.tables.reader import read_blocks, read_table
from sograb_ros.tables.table import Column, Table, name_key
from sograb_ros.tables.writer import csv_bytes, write_csv

__all__ = ["Column", "Table", "csv_bytes", "name_key", "read_blocks", "read_table", "write_csv"]
