"""Finds the types of cell, names them, and applies the user's edits."""
