"""Imports user leagues from CSV files, workbooks and shared links.

A file passes through `table` (bytes to text cells), `columns` (columns to roles), `games` or
`totals` (rows to records) and `league` (records to seasons).
"""

UPLOAD = "upload"  # The `data=` value of the user's uploaded file.


SHARED = "shared"  # The prefix of a shared league's `data=` value.
