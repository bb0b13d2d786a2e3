"""Files about words, not texts: lexicons, dictionaries, categories and classes."""
