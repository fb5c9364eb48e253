"""BruteDL's search of every short rule."""
