"""The value and the interval of a metric, for each family of metrics."""
