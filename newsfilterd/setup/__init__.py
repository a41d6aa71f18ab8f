"""What `init` asks, and the config that it writes."""
