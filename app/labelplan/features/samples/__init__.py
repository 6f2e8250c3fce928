"""Probability samples: what to label for estimates."""
