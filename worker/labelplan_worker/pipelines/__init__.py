"""Steps that know the job and the corpus."""
