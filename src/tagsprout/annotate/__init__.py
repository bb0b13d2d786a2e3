"""Histogram hopping: what to ask a speaker, and what the answers imply."""
