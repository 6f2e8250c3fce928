"""A matter as one file, to keep or to move."""
