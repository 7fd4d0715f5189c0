"""Metrics for predicted documents against gold annotations, with bootstrap intervals."""
