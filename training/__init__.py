"""Training the networks of the house bot `champion` by self-play. Run it with `make champion`."""
