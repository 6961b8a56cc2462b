"""What the Bayesian models share: options, summaries and the column update."""
