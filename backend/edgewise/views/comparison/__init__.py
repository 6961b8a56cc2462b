"""What changed between conditions or populations, and each one's own network."""
