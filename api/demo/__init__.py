"""An offline demonstration on sample publishers and simulated nodes."""
