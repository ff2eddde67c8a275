// The browser's side of scribble.py.

function render({ model, el }) {
  const side = 200;
  el.innerHTML = `<div class="ml-heading">Scribble over this image</div>
    <canvas class="ml-scribble" width="${side}" height="${side}" aria-label="An image to scribble over"
      style="display:block;width:100%;background:0 0/100% 100%;image-rendering:pixelated;
             border-radius:4px;cursor:crosshair;touch-action:none"></canvas>`;
  const canvas = el.querySelector("canvas");
  const brush = canvas.getContext("2d");

  function paint() {
    canvas.style.backgroundImage = `url("${model.get("picture")}")`;
    brush.clearRect(0, 0, side, side);
    brush.fillStyle = "#e69f00";
    for (const [x, y] of model.get("value")) {
      brush.beginPath();
      brush.arc(x * side, y * side, model.get("radius") * side, 0, 2 * Math.PI);
      brush.fill();
    }
  }

  function dab(event) {
    const here = [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight];
    const places = model.get("value");
    if (places.some(([x, y]) => Math.hypot(x - here[0], y - here[1]) < 0.03)) return;
    model.set("value", [...places, here]);
    model.save_changes();
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    dab(event);
  });
  canvas.addEventListener("pointermove", (event) => canvas.hasPointerCapture(event.pointerId) && dab(event));
  model.on("change:value", paint);
  model.on("change:picture", paint);
  paint();
}
