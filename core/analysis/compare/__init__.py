"""Model comparison.

Each model in a `ComparisonConfig` is run on each season, giving `ModelResults`. `compare_models`
aligns those on the same team-seasons as a `Comparison`, the input of every table and sentence.
"""
