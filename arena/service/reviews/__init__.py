"""Reviews of stored games, of a bot's latest games, and of visitors' games. Nothing here enters a rating."""
