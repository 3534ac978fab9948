"""What Reverie knows about the user, and which statements it takes to be outdated."""
