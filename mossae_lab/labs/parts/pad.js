// The browser's side of pad.py.

function render({ model, el }) {
  const side = model.get("side");
  el.innerHTML = `<div class="ml-heading">Draw here</div>
    <canvas class="ml-pad" width="${side}" height="${side}" aria-label="A pad to draw on"
      style="display:block;width:100%;background:#000;border-radius:4px;cursor:crosshair;
             outline:1px solid #888;outline-offset:-1px;touch-action:none"></canvas>`;
  const canvas = el.querySelector("canvas");
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: side / 11, lineCap: "round" });
  let last = null;
  let timer = null;

  function send() {
    timer = null;
    const { data } = pen.getImageData(0, 0, side, side);
    const ink = Uint8Array.from({ length: side * side }, (_, i) => data[4 * i + 3]);
    model.set("value", new DataView(ink.buffer));
    model.save_changes();
  }

  function stroke(event) {
    const scale = side / canvas.clientWidth;
    const here = [event.offsetX * scale, event.offsetY * scale];
    pen.beginPath();
    pen.moveTo(...(last ?? here));
    pen.lineTo(here[0] + 0.01, here[1]);
    pen.stroke();
    last = here;
    timer ??= setTimeout(send, 25);
  }

  function restore() {
    if (last || timer) return;
    const ink = model.get("value");
    const image = pen.createImageData(side, side);
    for (let i = 0; i < (ink?.byteLength ?? 0); i++) image.data.set([255, 255, 255, ink.getUint8(i)], 4 * i);
    pen.putImageData(image, 0, 0);
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    stroke(event);
  });
  canvas.addEventListener("pointermove", (event) => last && stroke(event));
  canvas.addEventListener("lostpointercapture", () => (last = null));
  model.on("change:value", restore);
  restore();
}
