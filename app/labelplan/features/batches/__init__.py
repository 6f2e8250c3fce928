"""Batches: the documents of a review to read next."""
