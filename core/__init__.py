"""All data and math. Nothing here draws or prints."""
