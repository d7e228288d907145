"""The gRPC server that remote bots dial, and through which workers borrow them."""
