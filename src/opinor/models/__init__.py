"""Model directories: manifests, cards, loading, and the shipped weights."""
