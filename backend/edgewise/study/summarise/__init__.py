"""From a plan to what the models take."""
