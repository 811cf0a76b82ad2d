// Copying links, data addresses and embed codes, and saving a chart as an image.

const EMBED_TEXT_HEIGHT = 300; // Room for the answer, the title and the notices.
const IMAGE_FONT = "Helvetica, Arial, sans-serif"; // An image cannot load the page's font.
const IMAGE_MARGIN = 28;
const IMAGE_SIZES = { wide: [1920, 1080], square: [1440, 1440] };

const getTitle = (footer) => decodeURIComponent(footer.dataset.title);

async function copyText(button, text) {
  try {
    await navigator.clipboard.writeText(text);
    button.dataset.label ??= button.textContent;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 1500);
  } catch {
    prompt("Copy this", text); // The clipboard is only available over HTTPS.
  }
}

// Community Cloud runs pages in a frame under /~/+/, and only the page around it wakes the app.
function toPublicUrl(href) {
  const url = new URL(href, location.href);
  url.pathname = url.pathname.replace(/^\/~\/\+\//, "/");
  return url;
}

function offerToShareUpload() {
  const url = new URL(`./upload${location.search}`, location.href);
  const page = location.pathname.split("/").pop();
  url.searchParams.set("share", page && page !== "upload" ? page : "league");
  navigate(url);
}

onClick("[data-copy-link]", (button) => {
  const url = toPublicUrl(location.href);
  if (url.searchParams.get("data") === "upload") return offerToShareUpload();
  const day = button.dataset.copyLink;
  if (day && !url.searchParams.has("through")) url.searchParams.set("through", day);
  copyText(button, url.href);
});

onClick("[data-share]", (button) => copyText(button, toPublicUrl(button.dataset.share).href));

onClick("[data-copy-url]", (link, event) => {
  event.preventDefault();
  copyText(link, link.href);
});

onClick("[data-embed]", (link, event) => {
  event.preventDefault();
  // A frame in a document with no window loads nothing.
  const frame = document.implementation.createHTMLDocument().createElement("iframe");
  const { outerHTML } = Object.assign(frame, {
    src: link.href,
    title: getTitle(link.closest(".exhibit-foot")),
    width: "100%",
    height: Number(link.dataset.embed) + EMBED_TEXT_HEIGHT,
    loading: "lazy",
    style: "border: 0",
  });
  const box = link.parentElement.querySelector("textarea") ?? document.createElement("textarea");
  link.after(Object.assign(box, { value: outerHTML, readOnly: true, rows: 4, ariaLabel: "Embed code" }));
  box.select();
  if (navigator.clipboard) copyText(link, outerHTML);
});

function createSvgElement(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

// Returns the wrapped text's height, and a function that creates its elements at a given top.
function wrapText(text, width, size, weight, opacity) {
  const context = document.createElement("canvas").getContext("2d");
  context.font = `${weight} ${size}px ${IMAGE_FONT}`;
  const fits = (line) => width >= context.measureText(line).width;
  const lines = [];
  for (const word of text.match(/[^\s\p{Cc}]+/gu) ?? []) {
    if (lines.length && fits(`${lines.at(-1)} ${word}`)) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  const style = { x: IMAGE_MARGIN, "font-size": size, "font-weight": weight, opacity };
  const squeezed = { textLength: width, lengthAdjust: "spacingAndGlyphs" };
  const createElements = (top) =>
    lines.map((line, index) => {
      const y = top + size * (1 + 1.3 * index);
      return createSvgElement("text", { ...style, ...(fits(line) ? {} : squeezed), y }, line);
    });
  return { height: lines.length && 1.3 * size * lines.length + 8, createElements };
}

// The narrowest layout with this aspect ratio that fits the chart, so that its text is large.
// With no aspect ratio, the chart keeps its height.
function computeImageLayout(texts, chartHeight, aspectRatio) {
  for (let width = aspectRatio ? 560 * aspectRatio : 900; ; width += 20) {
    const plotWidth = width - 2 * IMAGE_MARGIN;
    const title = wrapText(texts.title, plotWidth, Math.max(22, width / 42), 700, 1);
    const subtitle = wrapText(texts.subtitle, plotWidth, 14, 400, 0.75);
    const source = wrapText(`xwins · ${texts.source}`, plotWidth, 13, 400, 0.75);
    const textHeight = title.height + subtitle.height + source.height + 2 * IMAGE_MARGIN;
    const height = aspectRatio ? width / aspectRatio : textHeight + chartHeight;
    const plotHeight = height - textHeight;
    if (plotHeight >= 0.85 * chartHeight) return { width, height, plotWidth, plotHeight, title, subtitle, source };
  }
}

async function createSvgUrl(footer, aspectRatio) {
  const name = footer.dataset.block;
  const plot = document.querySelector(`.st-key-chart-${name} .js-plotly-plot`);
  const texts = {
    title: getTitle(footer),
    subtitle: document.querySelector(`[data-chart="${name}"] p`)?.textContent ?? "",
    source: footer.querySelector("p").textContent,
  };
  const { color, backgroundColor } = getComputedStyle(footer.closest(':--app'));
  const { width, height, plotWidth, plotHeight, title, subtitle, source } =
    computeImageLayout(texts, plot.offsetHeight, aspectRatio);
  const font = { ...plot.layout.font, family: IMAGE_FONT, color };
  const markup = await window.Plotly.toImage(
    { data: plot.data, layout: { ...plot.layout, font } },
    { format: "svg", width: plotWidth, height: plotHeight, imageDataOnly: true },
  );
  const chart = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  const top = IMAGE_MARGIN + title.height + subtitle.height;
  const svg = createSvgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": IMAGE_FONT },
    createSvgElement("rect", { width, height, fill: backgroundColor }),
    createSvgElement(
      "g",
      { fill: color },
      ...title.createElements(IMAGE_MARGIN),
      ...subtitle.createElements(IMAGE_MARGIN + title.height),
      ...source.createElements(top + plotHeight + 8),
    ),
    createSvgElement("g", { transform: `translate(${IMAGE_MARGIN} ${top})` }, chart),
  );
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
}

async function createPngUrl(footer, width, height) {
  const image = Object.assign(new Image(), { src: await createSvgUrl(footer, width / height) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.toDataURL();
}

onClick("[data-save-image]", async (button) => {
  const footer = button.closest(".exhibit-foot");
  const kind = button.dataset.saveImage;
  const href = await (kind === "svg" ? createSvgUrl(footer) : createPngUrl(footer, ...IMAGE_SIZES[kind]));
  const suffix = { wide: ".png", square: "-square.png", svg: ".svg" }[kind];
  Object.assign(document.createElement("a"), { href, download: footer.dataset.file + suffix }).click();
  closeDropdowns(null);
});
