"""Tables and tests of the Weibull mixtures fitted to teams' runs."""
