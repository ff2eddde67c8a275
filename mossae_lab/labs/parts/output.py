"""A lab's two outputs in a notebook: its widget, and a snapshot for when there is no kernel.

A front end shows an error in place of a saved widget whose kernel has gone, and offers no fallback.
So the snapshot hides that error, and a lab that is on the page hides its snapshot.
"""

import base64
import uuid
from html import escape

from IPython.display import display, update_display

SNAPSHOT = "ml-snapshot"
HIDE_MISSING_WIDGET = (
    f".jp-OutputArea-child:has(+ * .{SNAPSHOT}):not(:has(.ml-lab)) {{ display: none }}"
)


class Output:
    def __init__(self, title: str):
        self.title, self.id, self.png = title, uuid.uuid4().hex, b""
        own = f".{SNAPSHOT}-{self.id}"
        self.hide_snapshot = (
            f"{own} {{ display: none }} .jp-OutputArea-child:has({own}) {{ display: none }}"
        )

    def show(self, model_id: str, text: str) -> None:
        view = {"model_id": model_id, "version_major": 2, "version_minor": 0}
        display({"application/vnd.jupyter.widget-view+json": view, "text/plain": text}, raw=True)
        display(self._snapshot(), raw=True, display_id=self.id)

    def update_snapshot(self, png: bytes) -> None:
        self.png = png
        update_display(self._snapshot(), raw=True, display_id=self.id)

    def _snapshot(self) -> dict[str, str]:
        title, source = escape(self.title), base64.b64encode(self.png).decode()
        image = f'<img alt="{title}" src="data:image/png;base64,{source}">' if source else ""
        return {
            "text/html": f'<div class="{SNAPSHOT} {SNAPSHOT}-{self.id}">'
            f"<style>{HIDE_MISSING_WIDGET}</style>"
            f"<p><b>{title}.</b> Run this cell to use the lab.</p>{image}</div>"
        }
