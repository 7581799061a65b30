"""Strict nbval, and the rules for what nbval lets through."""
