"""Work that is leased to workers, whatever its kind, and the heartbeats that say which services are alive."""
