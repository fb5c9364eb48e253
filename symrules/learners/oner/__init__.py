"""1R, and its division of a column into branches."""

# Pickles of version 0.1.0 look for these classes here.
from symrules.learners.oner.oner import Attribute as Attribute
from symrules.learners.oner.oner import Branch as Branch
