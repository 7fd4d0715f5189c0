"""The extraction pipeline, which calls every stage in order."""
