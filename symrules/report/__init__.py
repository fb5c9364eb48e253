"""A model as HTML: the page for sign-off, and the notebook view."""
