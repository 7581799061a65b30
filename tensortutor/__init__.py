"""What a Tensortutor notebook imports: checks, pictures and explanations."""
