"""Frames and files to one typed table."""
