"""Team strength estimation, rest-of-season simulation, playoff races and backtests."""
