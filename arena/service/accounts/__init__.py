"""Accounts: registering, logging in, passwords, tokens and invites."""
