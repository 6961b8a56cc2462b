"""Works a recipe out on a study, in stages that each give a value and its checks."""
