"""Optional outside programs. Neither is bundled or required."""
