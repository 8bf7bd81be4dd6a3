"""What a change is, what it breaks, what it reaches and which tests to run."""
