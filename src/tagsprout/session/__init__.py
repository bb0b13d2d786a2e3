"""A live annotation: its state, and training in the background."""
