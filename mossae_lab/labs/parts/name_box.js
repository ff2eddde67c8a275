// The browser's side of name_box.py.

function render({ model, el }) {
  el.classList.add("widget-text", "widget-inline-hbox");
  const input = el.appendChild(document.createElement("input"));
  input.type = "text";
  input.placeholder = input.ariaLabel = model.get("placeholder");

  function send() {
    if (input.value.trim()) model.send(input.value);
    input.value = "";
  }
  // A panel reports a click as the button goes down, which is before the box loses the focus.
  const onPointer = ({ target }) => target !== input && send();
  document.addEventListener("pointerdown", onPointer, true);
  input.addEventListener("keydown", (event) => {
    if ((event.key === "Enter" || event.key === "Tab") && !event.isComposing) send();
  });
  return () => document.removeEventListener("pointerdown", onPointer, true);
}
