"""Networks in, numbers out."""
