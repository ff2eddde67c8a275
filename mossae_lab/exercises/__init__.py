"""Checks of a learner's answers, one module a lesson."""
