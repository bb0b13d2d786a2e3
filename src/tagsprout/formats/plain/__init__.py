"""Plain text with its words or tags marked: tokens, word/TAG, vertical and JSON Lines."""
