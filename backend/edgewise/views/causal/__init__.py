"""The pathway that the causal model found, and how it compares with a known one."""
