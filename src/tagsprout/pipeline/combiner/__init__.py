"""Other models' weak labels, weighed against our own beliefs by stacking (Wolpert 1992)."""
