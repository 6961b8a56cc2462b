"""Groups of cells with real gaps between them: no number of clusters is asked for."""
