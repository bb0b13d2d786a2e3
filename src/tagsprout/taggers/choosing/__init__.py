"""Small classifiers that choose among candidates, for all that a model learns besides its tags."""
