"""Rows that do not fit in memory, counted where they are: in batches, by DuckDB or by Spark.

A pass yields two small tables. `kinds` groups rows by their labels and decisions, and goes through
the ordinary scan. `cells` groups each score on a grid, and gives the curves.
"""
