"""A button that uploads a file in pieces, as Jupyter silently drops a message over 10 MB."""

from typing import Any

import traitlets

from mossae_lab.labs.parts.javascript import JavaScriptWidget


class Upload(JavaScriptWidget):
    limit_mb = traitlets.Int(50).tag(sync=True)
    value = traitlets.Any()  # (how many files so far, name, bytes), or None

    def __init__(self, **traits: Any):
        super().__init__(**traits)
        self._pieces: list[Any] = []
        self._count = 0
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: list[Any]) -> None:
        self._pieces = [*self._pieces[: message["piece"]], *buffers]
        if message["last"]:
            content, self._pieces, self._count = b"".join(self._pieces), [], self._count + 1
            self.value = self._count, message["name"], content
