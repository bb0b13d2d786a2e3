"""Affixes and stems, induced from raw text."""
