"""Files and frames to columns, and back. Polars and NumPy are imported where first needed."""

from fourfold.tables.arrays import to_numbers
from fourfold.tables.opening import open_table
from fourfold.tables.options import ReadOptions
from fourfold.tables.table import Table
from fourfold.tables.targets import check_target, whole_file

__all__ = [
    "ReadOptions",
    "Table",
    "check_target",
    "open_table",
    "to_numbers",
    "whole_file",
]
