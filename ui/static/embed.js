// Replaces an embed's static chart with an interactive one that follows the frame's size.
const chart = document.querySelector("[data-figure]");
const { data, layout } = JSON.parse(chart.dataset.figure);
const config = JSON.parse(chart.dataset.config);
chart.replaceChildren();
new ResizeObserver(() => {
  const [width, height] = [chart.offsetWidth, chart.offsetHeight];
  if (width) Plotly.react(chart, data, { ...layout, width, height }, config);
}).observe(chart);
