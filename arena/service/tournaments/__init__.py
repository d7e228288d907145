"""Tournaments and challenges, from their announcement to their final standings."""
