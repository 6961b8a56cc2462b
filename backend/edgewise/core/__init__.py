"""What every layer uses, and that knows nothing of cells or networks."""
