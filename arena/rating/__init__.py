"""Elo ratings with intervals. Pure maths; docs/ratings.md gives the method."""
