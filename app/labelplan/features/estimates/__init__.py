"""Prevalence, from a sample and the labels of a review."""
