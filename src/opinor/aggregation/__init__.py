"""Aggregation of opinions across documents, without any HTML."""
