"""Keys and random seeds hashed from settings, so that a study can grow without changing."""

import hashlib
import json


def key_of(*settings: object) -> str:
    """A 128-bit hexadecimal key for any settings that JSON can hold."""
    return digest(json.dumps(settings, sort_keys=True).encode())


def digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def seed_of(*settings: object) -> int:
    """A 32-bit seed, the widest that scikit-learn's `random_state` takes."""
    return int(key_of(*settings)[:8], 16)
