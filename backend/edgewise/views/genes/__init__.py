"""Exploring gene networks, and comparing the methods that learn them."""
