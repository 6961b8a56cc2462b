"""Sentences and Plotly figures, made from networks and their analyses."""
