"""The stages of a cycle: learn, collect, decide, deliver. Each commits in whole steps."""
