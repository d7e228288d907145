"""Picking a few tournaments or games to put before a reader."""
