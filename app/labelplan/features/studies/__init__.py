"""Studies: on a coded corpus, how good a classifier each way of picking would have trained."""
