"""The running proof: a betting test on random rounds, whose limits hold at all times."""
