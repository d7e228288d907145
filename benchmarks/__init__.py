"""Measurements. `make bench` runs them, and benchmarks/README.md says what each one does."""
