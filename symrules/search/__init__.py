"""What learners share: encoding, kernels, growing, pruning and covering."""
