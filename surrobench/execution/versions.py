"""The versions of the code that decides a result."""

import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

import surrobench
from surrobench.seeds import digest, key_of

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")
ONLY_SHOW_RESULTS = ("cli", "reporting", "workflows")


@cache
def versions() -> dict[str, str]:
    return {"surrobench": surrobench.__version__} | {name: version(name) for name in LIBRARIES}


@cache
def code_key() -> str:
    """Covers the package's source too, since an install from git keeps its version number."""
    package = Path(surrobench.__file__).parent
    files = sorted(package.rglob("*.py"))
    deciding = [f for f in files if f.relative_to(package).parts[0] not in ONLY_SHOW_RESULTS]
    return key_of(versions(), digest(b"".join(file.read_bytes() for file in deciding)))


def installation() -> dict[str, str]:
    """What the machines of a cluster must have in common."""
    python = ".".join(platform.python_version_tuple()[:2])
    return {"Python": python, **versions(), "surrobench's source": code_key()[:12]}
