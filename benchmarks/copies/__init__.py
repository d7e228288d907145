"""Whether the comparison of play finds planted copies, and how often it points at honest bots."""
