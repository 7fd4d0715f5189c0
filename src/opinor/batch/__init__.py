"""Batch extraction: chunking, worker processes and resumable jobs."""
