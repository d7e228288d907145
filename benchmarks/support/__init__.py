"""What the benchmarks are built from. The tests use its servers and clusters too."""
