"""The mixed model that makes donors the replicates."""
