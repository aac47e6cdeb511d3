"""Charts and the report page, made from frames and rows. Nothing here runs a query."""
