"""The ranking of each pool: fitting it, deciding who is listed, and reading it."""
