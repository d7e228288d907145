"""Finding entries that play like other bots, for staff to look at. arena/lab/copies/ has the method."""
