"""A finished fit: its estimate, its edge table and its file."""
