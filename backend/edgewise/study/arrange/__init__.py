"""Turns tables as programs write them into ones with a measurement in each column."""
