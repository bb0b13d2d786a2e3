"""Documents and evidence in, a tagger out. Start with `induction.py`."""
