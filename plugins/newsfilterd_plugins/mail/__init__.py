"""Mail plumbing that sources, sinks and feedback share."""
