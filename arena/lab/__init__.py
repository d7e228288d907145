"""An author's work on their own machine, with no database: new, match, compare, check, debug and rate."""
