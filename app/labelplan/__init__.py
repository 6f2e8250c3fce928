"""Labeling-budget planning for e-discovery."""

__version__ = "2.0.0"
