"""Adapters for data frames, Spark and spaCy."""
