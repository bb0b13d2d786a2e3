"""Measures of tags and classes."""
