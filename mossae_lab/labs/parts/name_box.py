"""A box for typing a name, which reaches the kernel before the click that follows it."""

import traitlets

from mossae_lab.labs.parts.javascript import JavaScriptWidget


class NameBox(JavaScriptWidget):
    """``value`` is set on Enter, or on a click elsewhere. The box then empties itself."""

    placeholder = traitlets.Unicode().tag(sync=True)
    value = traitlets.Unicode()

    def __init__(self, placeholder: str):
        super().__init__(placeholder=placeholder)
        self.on_msg(lambda _, name, buffers: self.set_trait("value", name))
