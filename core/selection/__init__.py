"""Parsing and validation of query parameters and command-line options into a selection."""
