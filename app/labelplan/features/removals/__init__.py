"""Removals: documents leave a corpus and all its files, for a clawback or a mistaken import."""
