"""Contract suites: subclass one in your tests to check a plugin of your own."""
