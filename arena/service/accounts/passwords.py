"""What makes a valid password, and how passwords are hashed."""

import secrets
from functools import cache
from unicodedata import normalize

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from arena.errors import InputError

PASSWORD_LENGTHS = range(8, 257)

# These costs are OWASP's minimum for Argon2id, because a whole class must be able to log in at once on two cores.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def hash_password(password: str) -> str:
    """Return the hash to store for a new password. Raises InputError if the password is too short or too long."""
    if len(password) not in PASSWORD_LENGTHS:
        raise InputError(
            "a password has {least} to {most} characters", least=PASSWORD_LENGTHS[0], most=PASSWORD_LENGTHS[-1]
        )
    return _hasher.hash(_as_bytes(password))


def password_matches(password_hash: str | None, password: str) -> bool:
    """Check a password. Without a hash the answer is no, but takes as long, so that it gives no name away."""
    try:
        return _hasher.verify(password_hash or _decoy_hash(), _as_bytes(password)) and bool(password_hash)
    except VerificationError:
        return False


def _as_bytes(password: str) -> bytes:
    return normalize("NFC", password).encode(errors="surrogatepass")


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_bytes())
