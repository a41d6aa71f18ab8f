"""Where accepted items go."""
