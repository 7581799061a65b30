"""Handles notebook files from outside: building, validating, scoring and running a class."""
