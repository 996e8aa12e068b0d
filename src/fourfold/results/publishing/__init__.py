"""Turn a result into plain tables, which `report` draws as a page, a chart or a workbook."""
