"""The annotator's local web page."""
