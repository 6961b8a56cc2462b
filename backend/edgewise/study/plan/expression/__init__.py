"""Plans an expression matrix, whose rows are arrays or libraries and whose columns are genes."""
