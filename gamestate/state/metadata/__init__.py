"""What a table keeps beside its records: id counters, timers and the sources of defaults."""
