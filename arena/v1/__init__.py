"""The protocol's stubs, generated from proto/arena/v1 by `make stubs`."""
