"""Tables, matches and games: playing them, storing them, reading them, and quarantining bots that kill workers."""
