"""Reviewing games: what the champion thinks that each move cost. docs/review.md explains the figures."""
