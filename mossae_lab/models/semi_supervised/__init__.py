"""Learning from pseudo-labels: one loop, for co-training and for self-training."""
