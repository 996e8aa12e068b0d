"""Files and frames to columns, and back. Polars and NumPy are imported where first needed."""

from fourfold.tables.arrays import to_numbers
from fourfold.tables.joining import Joined, join_truth
from fourfold.tables.likely import Likely, likely_columns
from fourfold.tables.opening import open_table
from fourfold.tables.options import ReadOptions
from fourfold.tables.table import Table
from fourfold.tables.targets import check_target, whole_file
from fourfold.tables.writing import check_table_target, write_table

__all__ = [
    "Joined",
    "Likely",
    "ReadOptions",
    "Table",
    "check_table_target",
    "check_target",
    "join_truth",
    "likely_columns",
    "open_table",
    "to_numbers",
    "whole_file",
    "write_table",
]
