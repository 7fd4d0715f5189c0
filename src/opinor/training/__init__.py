"""Training steps that all scorers share."""
