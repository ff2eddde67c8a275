"""Controls wired to models and plots, one module a lesson."""
