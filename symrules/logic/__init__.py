"""Running rules: as Prolog clauses, or with numpy."""
