"""The Graphify that the user installed, which holds their model extras."""
