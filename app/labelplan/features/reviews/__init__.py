"""Reviews: one coding question on a corpus."""
