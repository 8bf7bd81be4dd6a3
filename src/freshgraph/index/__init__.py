"""Who uses what in one tree. Every answer reads this index."""
