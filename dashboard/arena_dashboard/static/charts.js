// Charts, drawn by Chart.js on a canvas, where all text stays text. Lines differ by dashes as well as colour.

const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3], [14, 6]];
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const line = (index) => () => colour(`series-${index % DASHES.length}`);

function draw(canvas, type, data, { x, y, ...options }, plugins = []) {
  Chart.getChart(canvas)?.destroy();
  const quiet = () => colour("quiet");
  const axis = ({ label, ticks, ...more }) => ({
    title: { display: Boolean(label), text: label, color: quiet },
    ticks: { color: quiet, maxRotation: 0, ...ticks },
    grid: { color: () => colour("line") },
    ...more,
  });
  Chart.defaults.color = quiet();
  Chart.defaults.font.family = "system-ui, sans-serif";
  const scales = { x: axis(x), y: axis(y) };
  return new Chart(canvas, { type, data, plugins, options: { animation: false, maintainAspectRatio: false, scales, ...options } });
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  Chart.defaults.color = colour("quiet");
  Object.values(Chart.instances).forEach((chart) => chart.update());
});

export function barChart(canvas, pairs, label) {
  const datasets = [{ data: pairs.map(([, count]) => count), backgroundColor: line(0) }];
  const options = { x: { label, grid: { display: false } }, y: {}, plugins: { legend: { display: false } } };
  draw(canvas, "bar", { labels: pairs.map(([name]) => name), datasets }, options);
}

export function historyChart(canvas, points) {
  const datasets = [...new Set(points.map((point) => point.version))].flatMap((version, index) => {
    const data = (key) => points.filter((p) => p.version === version).map((p) => ({ x: 1000 * p.at, y: p[key] }));
    const band = { borderWidth: 0, pointRadius: 0, pointHitRadius: 0, backgroundColor: () => `${line(index)()}28` };
    const own = { borderColor: line(index), backgroundColor: line(index), borderDash: DASHES[index % DASHES.length] };
    return [{ label: `Version ${version}`, data: data("elo"), ...own }, { data: data("low"), ...band }, { data: data("high"), fill: "-1", ...band }];
  });
  // The first intervals are huge, and would flatten the line.
  const elos = points.map((point) => point.elo);
  const y = { label: "Elo", min: 50 * Math.floor(Math.min(...elos) / 50 - 1), max: 50 * Math.ceil(Math.max(...elos) / 50 + 1) };
  const x = { type: "time", time: { minUnit: "second" }, ticks: { maxTicksLimit: canvas.parentElement.clientWidth > 600 ? 6 : 3 } };
  const legend = { labels: { filter: (item) => item.text, boxHeight: 0 }, onClick: null };
  draw(canvas, "line", { datasets }, { x, y, plugins: { legend } });
}

// Returns a function that moves the marker.
export function scoreChart(canvas, frames, names, onSeek) {
  let current = 0;
  const datasets = names.map((label, seat) => ({
    label, data: frames.map((frame, x) => ({ x, y: frame.seats[seat].score })),
    borderColor: line(seat), borderDash: DASHES[seat], borderWidth: 2, pointRadius: 0,
  }));
  const marker = {
    id: "marker",
    afterDraw({ ctx, chartArea, scales }) {
      ctx.fillStyle = colour("text");
      ctx.fillRect(scales.x.getPixelForValue(current), chartArea.top, 1, chartArea.height);
    },
  };
  const chart = draw(canvas, "line", { datasets }, {
    x: { type: "linear", max: frames.length - 1, ticks: { maxTicksLimit: 5, includeBounds: false } },
    y: { label: "Score", ticks: { maxTicksLimit: 5 } },
    plugins: { legend: { labels: { boxHeight: 0, boxWidth: 24 }, onClick: null }, tooltip: { enabled: false } },
    onClick: (event) => onSeek(Math.round(chart.scales.x.getValueForPixel(event.x))),
  }, [marker]);
  return (move) => {
    current = move;
    chart.draw();
  };
}
