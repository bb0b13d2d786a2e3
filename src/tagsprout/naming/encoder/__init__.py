"""A pretrained encoder: loading it, its vectors, and a classifier on them."""
