"""Taggers that share one contract and one model format."""
