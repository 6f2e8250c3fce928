"""Corpora. Documents live in immutable Parquet parts; the database lists the parts of each version."""
