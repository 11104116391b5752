"""Seeds that depend on what is computed, never on when or where."""

import hashlib


def derive_seed(seed: int, *identity: object) -> int:
    """A 32-bit seed from the config's seed and the names of a piece of work, such as ("simulate", "sub-01")."""
    text = "\0".join(str(part) for part in (seed, *identity))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4], "big")
