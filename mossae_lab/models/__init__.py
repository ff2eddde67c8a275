"""Thin scikit-learn estimators over the mathematics."""
