"""The benchmarks that `python -m benchmarks.speed` runs."""
