"""Part-of-speech names for words and classes, with no labels in the language."""
