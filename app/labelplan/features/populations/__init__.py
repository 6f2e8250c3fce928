"""Populations: the documents of a corpus that meet some conditions."""
