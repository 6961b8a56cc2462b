"""What names and values mean."""
