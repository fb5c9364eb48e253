"""Running rules on rows: in Prolog, with numpy, and over Dask."""
