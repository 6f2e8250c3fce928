"""What the import job does with the documents that it has read."""
