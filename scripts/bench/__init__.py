"""`make bench`: our stages against the tools that a user would pick."""
