"""Scores: how likely each document of a review is to be relevant, by our model or by the platform's."""
