"""All that `labelplan verify` trusts. It knows nothing of HTTP or SQL."""
