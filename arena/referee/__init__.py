"""Plays many games at one table: deals, seats, clocks and faults. It knows no database and starts no process."""
