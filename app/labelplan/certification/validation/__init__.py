"""Fixed validations: the draw, the verdict and the report."""
