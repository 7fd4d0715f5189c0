"""The neural scorer: a transformer encoder, BIO tags, and span heads for each expression."""
