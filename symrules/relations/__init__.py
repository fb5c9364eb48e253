"""Related tables and facts: loading, links, joins, and the search for relational tests."""
