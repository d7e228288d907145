"""Ladders, which keep playing a pool's bots until every rating is precise enough."""
