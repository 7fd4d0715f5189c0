"""Formats with one document per row."""
