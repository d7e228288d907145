"""Reporting the parts of a file that a command has to skip."""

import sys


class LeftOut:
    """Prints each problem that it is called with, and counts them for the command's exit status."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, problem: str) -> None:
        self.count += 1
        print(f"left out {problem}", file=sys.stderr)
