"""Terminal, Markdown, charts, page and workbook: draws plain tables, computes no statistic."""
