"""Arrays or tables in, a plotly figure or an image out, in one theme."""
