"""What lies inside each kind of square, written once for the default world and for legacy saves."""
