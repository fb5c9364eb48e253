"""C4.5's trees, and the rules made from them."""
