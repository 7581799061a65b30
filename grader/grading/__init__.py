"""Grading: submission → repaired notebook → contained run → result → gradebook."""
