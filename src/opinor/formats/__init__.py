"""Readers and writers for documents and annotations, one module per file format."""
