"""Benchmarks of the course against other tools. Run `python -m benchmarks [GROUP...]`."""
