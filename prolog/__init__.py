"""The Prolog runtime, shipped as package data."""
