// The browser's side of link.py, and all else that concerns a lab as a whole.

const TICK_MS = 200;
const STILL_MS = 1500; // a lab whose pictures have stood this long has its snapshot taken
const STAGE = { width: 680, least: 600 }; // as laid out on a small laptop

// JupyterLab takes a plain key for a command, such as "cut this cell". Save and Run still pass.
function keepKeys(event) {
  if (!event.target.closest?.(".ml-lab")) return;
  const passes = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
  event.target.toggleAttribute("data-lm-suppress-shortcuts", !passes);
}

function nameControl({ target }) {
  if (!target.matches?.(".ml-lab :is(select, .noUi-handle)")) return;
  target.ariaLabel ??= target.closest(".widget-inline-hbox")?.querySelector("label")?.textContent;
}

// Where the grid would squeeze them, panels keep the size that they were designed at, and wrap.
function reflow(stage) {
  stage.classList.remove("ml-wrapped");
  if (!stage.clientWidth || stage.clientWidth >= STAGE.least) return;
  stage.style.minWidth = `${STAGE.width}px`;
  for (const panel of stage.children) {
    panel.style.setProperty("--ml-designed-width", panel.offsetWidth);
    panel.style.setProperty("--ml-designed-height", panel.offsetHeight);
  }
  stage.style.minWidth = "";
  stage.classList.add("ml-wrapped");
}

// The panels as a PNG, which the browser draws from a copy of them inside an SVG.
async function snapshot(lab, stage) {
  const [whole, look] = [stage.getBoundingClientRect(), getComputedStyle(lab)];
  const copy = document.createElement("div");
  copy.style.cssText = `color:${look.color};--jp-ui-font-color1:${look.color};font-family:${look.fontFamily}`;
  copy.innerHTML = "<style>.main-svg { position: absolute } .ml-markup { overflow: hidden !important }</style>";
  copy.append(lab.querySelector("style").cloneNode(true));
  for (const panel of stage.children) {
    const { left, top, width, height } = panel.getBoundingClientRect();
    copy.appendChild(panel.cloneNode(true)).style.cssText =
      `position:absolute;left:${left - whole.left}px;top:${top - whole.top}px;width:${width}px;height:${height}px`;
  }
  const [width, height] = [Math.ceil(whole.width), Math.ceil(whole.height)];
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
      <foreignObject width="100%" height="100%">${new XMLSerializer().serializeToString(copy)}</foreignObject></svg>`,
  )}`;
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = canvas.getContext("2d");
  pen.fillStyle = look.backgroundColor;
  pen.fillRect(0, 0, width, height);
  pen.drawImage(image, 0, 0);
  return (await new Promise((resolve) => canvas.toBlob(resolve))).arrayBuffer();
}

// ipywidgets notices a restart of the kernel, but not a crash, a shutdown or a lost server.
function hasKernel({ comm, comm_live, widget_manager: { kernel } }) {
  return comm_live && !comm?.jsServicesComm?.isDisposed && (kernel?.connectionStatus ?? "connected") === "connected";
}

function render({ model, el }) {
  if (!window.mossaeKeepsKeys) {
    window.mossaeKeepsKeys = true;
    window.addEventListener("keydown", keepKeys, true);
    document.addEventListener("focusin", nameControl);
  }
  let [lab, stage, whole, width] = [];
  let [askedAt, paintedAt, paints, saved] = [0, 0, "", ""];
  wholeModel(model).then((found) => (whole = found), console.warn);
  model.on("msg:custom", () => (askedAt = 0));

  function findLab() {
    lab = el.closest(".ml-lab");
    stage = lab?.querySelector(".ml-stage:has(.ml-panel)");
    if (!stage || stage.querySelector(":scope > :not(.ml-panel)")) return (stage = null);
    lab.tabIndex = -1; // a click anywhere in the lab takes the keys from the notebook
    return stage;
  }

  function saveSnapshot() {
    if (paints !== (paints = [...stage.children].map((panel) => panel.dataset.painted).join())) paintedAt = Date.now();
    const isWhole = !stage.querySelector(".ml-panel:not([data-painted])");
    if (saved === paints || !isWhole || !width || Date.now() < paintedAt + STILL_MS) return;
    saved = paints;
    snapshot(lab, stage).then((png) => model.send({}, undefined, [png])).catch(console.warn);
  }

  const timer = setInterval(() => {
    if (!stage && !findLab()) return;
    // Measured and laid out at once: a frame later, a change of theme may have hidden the page.
    if (width !== (width = lab.clientWidth)) reflow(stage);
    const stopped = Boolean(whole) && !hasKernel(whole);
    if (stopped !== lab.classList.contains("ml-stopped")) {
      lab.classList.toggle("ml-stopped", stopped);
      for (const part of lab.querySelectorAll(".ml-bar, .ml-presets, .ml-main")) part.inert = stopped;
    }
    if (stopped) return;
    if (!model.get("working")) return saveSnapshot();
    if (Date.now() < askedAt + 5000) return; // unanswered, as when a cell is running
    askedAt = Date.now();
    model.send({ seen: model.get("revision") });
  }, TICK_MS);
  return () => clearInterval(timer);
}
