"""Readers and splits for specific corpora."""
