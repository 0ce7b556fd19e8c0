"""A short digest of plain data. Gradebooks and notebooks store these, so it must not change."""

import hashlib
import json
from collections.abc import Iterable


def digest(values: Iterable[object]) -> str:
    return hashlib.sha256(json.dumps(list(values)).encode()).hexdigest()[:20]
