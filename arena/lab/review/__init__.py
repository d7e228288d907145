"""Reviewing games: what the champion thinks that each move cost. docs/improving.md explains the figures."""
