"""`freshgraph ci`: GitHub's events in; a comment, a summary, annotations and outputs out."""
