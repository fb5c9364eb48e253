"""What any part may use: atomic files, wording and compiled loops."""
