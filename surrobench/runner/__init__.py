"""Plans a config's work, runs it, stores it and tabulates it."""
