"""A figure for a paper: panels, laid out as marks on a sheet, then written in a format."""
