"""Training code for the classic scorer. Inference imports none of it."""
