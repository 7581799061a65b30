"""Each module measures something of ours beside its peer, in one run. See docs/benchmarks.md."""
