"""Who plays whom, and how many deals at a time. Nothing here does I/O."""
