// What makes a lab hard to read, in words. LabOnPage.faults runs this on the lab's box.
(lab) => {
  const faults = [];
  const shown = (selector) => [...lab.querySelectorAll(selector)].filter((part) => part.offsetParent);
  const panelOf = (part) => part.closest(".ml-panel").className.match(/ml-panel-(\S+)/)[1];
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\d.]+/g).map((value) => (value / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };

  for (const box of [lab, lab.closest(".jp-OutputArea-output"), ...shown(".ml-markup:not(:has(.ml-picture))")]) {
    if (box.scrollWidth > box.clientWidth + 1) faults.push(`${box.className} scrolls sideways`);
  }
  const ground = luminance(getComputedStyle(lab).backgroundColor);
  for (const text of shown(".ml-heading, .ml-title, .ml-status, .ml-about, .ml-controls .widget-label")) {
    const ink = luminance(getComputedStyle(text).color);
    if (text.scrollWidth > text.clientWidth + 1) faults.push(`“${text.innerText}” is cut off`);
    if (Math.max(ink / ground, ground / ink) < 4.5) faults.push(`“${text.innerText}” is faint`);
  }
  for (const { clientWidth, clientHeight, parentNode } of shown(".js-plotly-plot")) {
    if (clientWidth < 130 || clientHeight < 90) faults.push(`${panelOf(parentNode)} is ${clientWidth}×${clientHeight}`);
  }
  for (const image of shown(".ml-markup img")) {
    const side = image.clientWidth / (image.dataset.columns ?? 1);
    if (side < 14) faults.push(`${panelOf(image)} has images of ${side.toFixed()} pixels`);
  }
  return [...new Set(faults)];
}
