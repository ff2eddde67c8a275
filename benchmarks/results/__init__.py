"""The pages of ``docs/results/``. Each function takes the sets and returns Markdown."""
