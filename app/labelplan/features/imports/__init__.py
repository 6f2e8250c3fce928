"""Imports: a file or a JSON body becomes a new version of a corpus."""
