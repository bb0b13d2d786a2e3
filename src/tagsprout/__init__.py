"""Grow a part-of-speech tagger from raw text in any language."""
