"""What a selection says of itself: what each pick stands for, coverage, and a map."""
