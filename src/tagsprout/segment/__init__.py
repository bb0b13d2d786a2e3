"""Raw text into words and sentences."""
