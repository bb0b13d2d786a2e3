"""Names for word classes from language universals alone (Schone and Jurafsky 2001)."""
