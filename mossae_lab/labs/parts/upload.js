// The browser's side of upload.py.

const PIECE = 1e6;

function render({ model, el }) {
  el.innerHTML = `<button class="jupyter-button" style="width:100%;height:24px;line-height:24px">
    <i class="fa fa-upload"></i> Upload a photo</button><input type="file" hidden>
    <div role="alert" style="font-size:12px;line-height:1.3;overflow-wrap:anywhere;color:#d55e00"></div>`;
  const [button, input, alert] = el.children;

  async function send(file) {
    const limit = model.get("limit_mb");
    if (file.size > limit * 1e6) {
      throw new Error(`it has ${Math.ceil(file.size / 1e6)} MB, and the limit is ${limit} MB. Save a smaller copy.`);
    }
    const bytes = await file.arrayBuffer();
    for (let piece = 0, last = false; !last; piece++) {
      const end = (piece + 1) * PIECE;
      last = end >= bytes.byteLength;
      model.send({ name: file.name, piece, last }, undefined, [bytes.slice(end - PIECE, end)]);
    }
  }

  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again
    alert.textContent = "";
    if (file) send(file).catch((error) => (alert.textContent = `Cannot upload ${file.name}: ${error.message}`));
  });
}
