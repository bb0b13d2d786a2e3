"""Corpus queries: `cql` parses one, `automaton` runs it on an `index`, and `matches` shows it."""
