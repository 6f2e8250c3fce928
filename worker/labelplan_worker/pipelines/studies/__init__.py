"""The simulation of Kaufman, "Selecting More Informative Training Sets with Fewer Observations"."""
