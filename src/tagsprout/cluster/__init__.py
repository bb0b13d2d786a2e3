"""Word classes from context and word form."""
