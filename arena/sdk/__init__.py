"""The base class of bots, and the client that speaks the protocol for them."""
