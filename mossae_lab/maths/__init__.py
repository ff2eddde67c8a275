"""Pure functions on arrays. Rows are samples everywhere."""
