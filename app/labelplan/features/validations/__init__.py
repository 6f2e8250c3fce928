"""Validations: a fresh sample that proves, or fails to prove, a review's recall."""
