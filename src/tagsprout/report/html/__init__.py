"""The kit for self-contained pages: they load nothing, and users' text in them stays text."""
