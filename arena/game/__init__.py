"""The rules of Abluxxen and its Duel, with views, notation and records. Nothing here does I/O."""
