"""Turns a bot's files into a process that the referee can talk to."""

import os

# gRPC reads this when it is imported. With its fork handlers on, starting a child process fails at random.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
