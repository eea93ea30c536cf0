"""Where each file came from: what a step read, the code and settings it ran with, and on what."""
