"""Parses and the structures derived from them."""
