"""Writes and reads archives. One that is read comes from a user, and nothing in it is trusted."""
