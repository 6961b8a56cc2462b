"""Can I trust this? Checks of one fit, and refits that show what its links depend on."""
