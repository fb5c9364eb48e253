"""C4.5's trees, and C4.5rules."""
