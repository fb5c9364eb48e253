"""Rules from elsewhere, as programs that decide as the originals do."""
