"""BruteDL, and its search of every short rule."""
