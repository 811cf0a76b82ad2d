"""The public tables. `registry` lists them."""
