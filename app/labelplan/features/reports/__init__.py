"""Reports for a court or a client: a validation's, and a budget plan. They hold no document text."""
