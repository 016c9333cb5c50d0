"""API keys."""

import hashlib
import hmac
import os
from pathlib import Path
from wsgiref.types import WSGIEnvironment

from deciban.api.exchange import ServiceError


class Keys:
    """The keys in DECIBAN_API_KEYS and in the file that DECIBAN_API_KEYS_FILE names. With none, all may post."""

    def __init__(self) -> None:
        keys = _split(os.environ.get("DECIBAN_API_KEYS", ""))
        if path := os.environ.get("DECIBAN_API_KEYS_FILE"):
            lines = Path(path).read_text("utf-8-sig").splitlines()
            filed = [key for line in lines if not line.lstrip().startswith("#") for key in _split(line)]
            if not filed:
                raise ValueError(f"{path} holds no key")
            keys += filed
        if not all(key.isascii() and key.isprintable() for key in keys):
            raise ValueError("a key has a character that is not printable ASCII")
        self._digests = [_digest(key) for key in keys]

    def __len__(self) -> int:
        return len(self._digests)

    def check(self, environ: WSGIEnvironment) -> None:
        if not self._digests:
            return
        scheme, _, token = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        offered = [_digest(token if scheme.lower() == "bearer" else ""), _digest(environ.get("HTTP_X_API_KEY", ""))]
        # Every comparison is made, so the time taken says nothing of which key matched, or how nearly.
        if not sum(hmac.compare_digest(one, known) for one in offered for known in self._digests):
            message = "The API key is missing or unknown. Send one as Authorization: Bearer KEY."
            raise ServiceError(401, "unauthorized", message)


def _split(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _digest(key: str) -> bytes:
    """Of one length whatever the key's, which a comparison would otherwise give away."""
    return hashlib.sha256(key.strip().encode()).digest()
