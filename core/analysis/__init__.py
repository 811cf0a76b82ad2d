"""Numbers by topic, from seasons and plain values."""
