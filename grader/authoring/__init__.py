"""From a chapter's source to its notebooks, and the proofs that its exercises work."""
