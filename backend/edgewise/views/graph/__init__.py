"""What the result page draws from, and where its markers go."""
