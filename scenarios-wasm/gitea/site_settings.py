"""What the server and the adapter agree on. Run it to create the administrator's password."""

import os
import secrets
from pathlib import Path

HERE = Path(__file__).resolve().parent
VAR = HERE / "var"
PORT = os.environ.get("GITEA_PORT") or "3917"
ADMIN = "operator"


def admin_password() -> str:
    file = VAR / "admin-password"
    if not file.exists():
        VAR.mkdir(exist_ok=True)
        file.touch(mode=0o600)
        file.write_text(secrets.token_hex(16))
    return file.read_text().strip()


if __name__ == "__main__":
    admin_password()
