"""Our own output when it comes back: a changed tag is the person's, and a guess is still a guess.

`ledger` remembers what was written, `sorting` and `authorship` say what in a file is ours, and
`corrections` puts a person's changes in the log. `overwriting` keeps them until then.
"""
