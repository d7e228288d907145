"""Stored bots of every kind, as all features need them: finding one, its versions, and reaching a remote one."""
