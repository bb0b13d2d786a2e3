"""The pages, which are self-contained: the report on a tagged text, and its like."""
