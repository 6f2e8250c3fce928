"""Forecasts: what the rest of a review will cost, from its labels so far."""
