"""The logins that `arena login` has saved."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from arena.errors import ArenaError


@dataclass(frozen=True)
class Login:
    server: str
    token: str
    insecure: bool = False
    tls_ca: str | None = None


def credentials_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "arena" / "logins.json"


def saved_logins() -> list[Login]:
    """Return the saved logins, the latest first."""
    path = credentials_file()
    try:
        logins = json.loads(path.read_bytes())["logins"]
        return [
            Login(
                server=str(saved["server"]),
                token=str(saved["token"]),
                insecure=bool(saved.get("insecure")),
                tls_ca=saved.get("tls_ca"),
            )
            for saved in logins
        ]
    except FileNotFoundError:
        return []
    except (OSError, ValueError, LookupError, TypeError):
        raise ArenaError(f"cannot read the saved logins in {path}: delete that file and log in again") from None


def save_login(login: Login) -> None:
    """Save the login as the latest, in place of any other for the same server."""
    logins = [login, *(other for other in saved_logins() if other.server != login.server)]
    path = credentials_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # A temporary file is private from its first byte, and the rename cannot leave half a file.
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            json.dump({"logins": list(map(asdict, logins))}, file, indent=2)
        os.replace(file.name, path)
    except OSError as error:
        raise ArenaError(f"cannot save the login in {path}: {error.strerror}") from None
