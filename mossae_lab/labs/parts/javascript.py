"""Widgets whose browser side is the ``.js`` file beside their module."""

import inspect
import uuid
from pathlib import Path
from typing import Any

import anywidget
import traitlets

# anywidget gives a script two seconds to load. On a busy computer it can take longer, and then
# every later message to that widget is dropped, which leaves a lab blank. If that has happened,
# this hands the messages to ipywidgets' own handler, and asks for the state that was missed.
RECOVERY = """
async function wholeModel(proxy) {
  return proxy.widget_manager.get_model(proxy.get("own_id"));
}

async function recover(proxy) {
  const model = await wholeModel(proxy);
  try {
    await model._handle_comm_msg({ content: { data: {} } });
  } catch {
    const plain = Object.getPrototypeOf(model.constructor.prototype);
    model.comm.on_msg(plain._handle_comm_msg.bind(model));
    model.comm.send({ method: "request_state" });
  }
}

export default { initialize: ({ model }) => void recover(model).catch(console.warn), render };
"""


class JavaScriptWidget(anywidget.AnyWidget):
    """The script defines ``render({model, el})``. ``wholeModel(model)`` is ipywidgets' own."""

    own_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, **traits: Any):
        script = Path(inspect.getfile(type(self))).with_suffix(".js")
        self._esm = script.read_text(encoding="utf-8") + RECOVERY
        name = uuid.uuid4().hex
        super().__init__(model_id=name, own_id=name, **traits)
