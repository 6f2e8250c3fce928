"""What the removal job does to files, reviews and earlier results."""
