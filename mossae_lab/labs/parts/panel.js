// The browser's side of panel.py.

// One panel asks the kernel for plotly on behalf of the page; another takes over if it is closed.
async function loadPlotly(model, life) {
  while (!window.Plotly && !life.over) {
    if (!window.mossaeAsker || window.mossaeAsker.over) {
      window.mossaeAsker = life;
      model.on("msg:custom", (_, [library]) => {
        if (!window.Plotly) new Function("define", new TextDecoder().decode(library))();
      });
      model.send("plotly");
    }
    await new Promise((resume) => setTimeout(resume, 30));
  }
}

function pointOnChart(chart, event) {
  const { xaxis, yaxis } = chart._fullLayout;
  const box = chart.getBoundingClientRect();
  const [x, y] = [event.clientX - box.left - xaxis._offset, event.clientY - box.top - yaxis._offset];
  if (x < 0 || y < 0 || x > xaxis._length || y > yaxis._length) return null;
  const near = event.isTrusted ? chart._hoverdata?.[0] : null;
  return { x: xaxis.p2c(x), y: yaxis.p2c(y), index: near?.customdata ?? near?.pointNumber ?? null };
}

function pointOnImages(event) {
  const tile = event.target.closest("[data-index]");
  if (tile) return { index: Number(tile.dataset.index) };
  const { count, columns } = event.target.dataset;
  if (!count) return null;
  const box = event.target.getBoundingClientRect();
  const share = (offset, length) => Math.min(Math.max(offset / length, 0), 0.9999);
  const x = share(event.clientX - box.left, box.width) * columns;
  const y = share(event.clientY - box.top, box.height) * Math.ceil(count / columns);
  const index = Math.floor(y) * columns + Math.floor(x);
  return index < count ? { x: x % 1, y: y % 1, index } : null;
}

// Arrow keys move a ring over a chart or a sheet, and Enter clicks there.
function steer(body, point, hovers) {
  const ring = body.appendChild(Object.assign(document.createElement("span"), { className: "ml-ring" }));
  const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  let at = [50, 50];
  Object.assign(body, { tabIndex: 0, role: "application", ariaLabel: "Arrow keys point, and Enter clicks" });
  body.addEventListener("keydown", (event) => {
    const [arrow, clicks] = [arrows[event.key], event.key === "Enter" || event.key === " "];
    if (!clicks && !(arrow && event.target === body)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.target !== body) return point(event, true); // a tile that has the focus itself
    if (arrow) at = at.map((percent, axis) => Math.min(Math.max(percent + 4 * arrow[axis], 2), 98));
    [ring.style.left, ring.style.top] = at.map((percent) => `${percent}%`);
    const box = body.getBoundingClientRect();
    const [clientX, clientY] = [box.left + (box.width * at[0]) / 100, box.top + (box.height * at[1]) / 100];
    const target = document.elementFromPoint(clientX, clientY);
    if (target && (clicks || hovers)) point({ clientX, clientY, target }, clicks);
  });
}

function render({ model, el }) {
  el.classList.add("ml-panel");
  el.innerHTML = `<div class="ml-heading"></div>
    <div class="ml-body"><div class="ml-chart"></div><div class="ml-markup jp-RenderedHTMLCommon"></div></div>`;
  const [heading, body, chart, markup] = el.querySelectorAll("div");
  const life = { over: false };
  const isChart = () => model.get("content").startsWith("{");
  let shown = null;
  let painting = false;

  async function paintChart() {
    await loadPlotly(model, life);
    if (life.over || !isChart() || !body.clientWidth) return;
    const { data, layout } = JSON.parse(model.get("content"));
    // Margins that plotly widened for a legend would stay so at another width.
    if (chart.layout && chart.layout.width !== body.clientWidth) window.Plotly.purge(chart);
    Object.assign(layout, { width: body.clientWidth, height: body.clientHeight, dragmode: false });
    await window.Plotly.react(chart, data, layout, { displayModeBar: false, doubleClick: false });
  }

  async function paintMarkup() {
    const next = document.createElement("div");
    next.innerHTML = shown;
    await Promise.allSettled([...next.querySelectorAll("img")].map((image) => image.decode()));
    const focused = markup.contains(document.activeElement) && document.activeElement.dataset.index;
    markup.replaceChildren(...next.childNodes);
    if (focused) markup.querySelector(`[data-index="${focused}"]`)?.focus({ preventScroll: true });
  }

  // Pictures that arrive while one is being painted are dropped, all but the last.
  async function paint() {
    if (painting) return;
    painting = true;
    try {
      while (shown !== model.get("content") && !life.over) {
        shown = model.get("content");
        [chart.hidden, markup.hidden] = [!isChart(), isChart()];
        await (isChart() ? paintChart() : paintMarkup());
        el.dataset.painted = Number(el.dataset.painted ?? 0) + 1;
        await new Promise((resume) => setTimeout(resume));
      }
    } finally {
      painting = false;
    }
  }

  let hover = null;
  function point(event, clicked) {
    const at = isChart() ? chart._fullLayout && pointOnChart(chart, event) : pointOnImages(event);
    if (!at) return;
    if (clicked) return model.send({ ...at, clicked });
    if (!hover) setTimeout(() => (model.send(hover), (hover = null)), 30);
    hover = { ...at, clicked };
  }
  if (model.get("listens")) {
    body.classList.add("ml-listens");
    body.addEventListener("pointerdown", (event) => event.button === 0 && point(event, true));
    steer(body, point, model.get("listens") === "hover");
  }
  if (model.get("listens") === "hover") {
    body.addEventListener("mousemove", (event) => point(event, false));
  }

  const retitle = () => (heading.textContent = model.get("title"));
  const resizes = new ResizeObserver(() => isChart() && ((shown = null), paint()));
  model.on("change:title", retitle);
  model.on("change:content", paint);
  resizes.observe(body);
  retitle();
  paint();
  return () => {
    life.over = true;
    resizes.disconnect();
    window.Plotly?.purge(chart);
  };
}
