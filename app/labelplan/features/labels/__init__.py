"""Labels: how they are read, and the append-only ledger that keeps them."""
