"""Checks of a Gaussian network's assumptions against the stored cells."""
