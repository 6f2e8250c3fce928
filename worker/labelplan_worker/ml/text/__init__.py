"""From texts to terms."""
