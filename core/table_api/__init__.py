"""Turns the declaration of a table into its function, options and query parameters."""
