"""The rules, one file per topic. The first that applies wins."""

from tensortutor.errors.rules import broadcasting

RULES = [rule for topic in (broadcasting,) for rule in topic.rules]
