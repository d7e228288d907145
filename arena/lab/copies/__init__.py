"""Finding bots that play alike, by asking each for its move in the same positions."""
