"""The running proof of a review's recall."""
