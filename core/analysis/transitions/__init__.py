"""A Study of Winning Percentage in the MLB Using Fuzzy Markov Regression, on any sample.

Section, table and equation numbers in this package refer to that paper.
"""
