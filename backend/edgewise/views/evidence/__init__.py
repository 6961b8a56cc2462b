"""The cells behind an edge or a marker, and overviews of all pairs."""
