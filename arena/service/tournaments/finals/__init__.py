"""Finals: who qualifies, and showing a final round by round."""
