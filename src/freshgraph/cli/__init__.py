"""The command line."""

import gc


def collect_rarely() -> None:
    """Our processes build many objects and few cycles."""
    gc.set_threshold(100_000)
