"""Typing cells."""
