"""How a route is written."""

import re

HTTP_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
ANY = "ANY"
UNKNOWN_TEXT = "…"  # stands for a part of a string that cannot be worked out


def http_label(method: str, path: str) -> str:
    path = re.sub(f"(?:^|{UNKNOWN_TEXT})(?:/?{UNKNOWN_TEXT})+", UNKNOWN_TEXT, path)
    return f"{method} {path}" if path.startswith(("/", UNKNOWN_TEXT)) else f"{method} /{path}"
