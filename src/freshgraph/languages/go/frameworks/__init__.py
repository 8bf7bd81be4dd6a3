"""Go's routers."""
