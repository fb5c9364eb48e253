"""The rule language: parser, checker and printer."""
