"""Who plays whom, and how much at a time. Pure."""
