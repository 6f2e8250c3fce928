"""Selections: which documents to label for training."""
