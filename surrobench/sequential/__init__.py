"""Which runs next: ask, and tell."""
