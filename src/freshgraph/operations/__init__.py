"""Each capability as one typed function with a typed result. The surfaces are views of these."""
