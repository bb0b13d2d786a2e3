"""What a model learns about splitting raw text: its tokens, sentences and multiword tokens."""
