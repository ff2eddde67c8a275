"""Comparisons over data sets and seeds that return tidy tables."""
