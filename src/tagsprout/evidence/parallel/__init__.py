"""A text beside its translations: pairing their sentences, and aligning their words."""
