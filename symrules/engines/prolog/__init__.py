"""Rules as clauses, and SWI-Prolog embedded to run them."""
