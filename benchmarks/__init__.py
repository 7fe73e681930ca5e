"""Ratios against real peers, within one run. `python -m benchmarks --help` lists the suites."""
