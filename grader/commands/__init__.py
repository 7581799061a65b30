"""One module per command. Each imports its heavy work late, so that `--help` is quick."""
