"""A model as a module for SWI-Prolog, and the solver that it may carry."""
