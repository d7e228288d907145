// Charts, drawn by Chart.js on a canvas, where all text stays text. Lines differ by dashes as well as colour.

import { LOCALE, _ } from "./words.js";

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
  return new Chart(canvas, { type, data, plugins, options: { locale: LOCALE, animation: false, maintainAspectRatio: false, scales, ...options } });
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  if (!window.Chart) return; // A card table without charts does not load the library.
  Chart.defaults.color = colour("quiet");
  Object.values(Chart.instances).forEach((chart) => chart.update());
});

export function barChart(canvas, labels, counts, label) {
  const datasets = [{ data: counts, backgroundColor: line(0) }];
  const options = { x: { label, grid: { display: false } }, y: {}, plugins: { legend: { display: false } } };
  draw(canvas, "bar", { labels, datasets }, options);
}

export function historyChart(canvas, points) {
  const datasets = [...new Set(points.map((point) => point.version))].flatMap((version, index) => {
    const data = (key) => points.filter((p) => p.version === version).map((p) => ({ x: 1000 * p.at, y: p[key] }));
    const band = { borderWidth: 0, pointRadius: 0, pointHitRadius: 0, backgroundColor: () => `${line(index)()}28` };
    const own = { borderColor: line(index), backgroundColor: line(index), borderDash: DASHES[index % DASHES.length] };
    return [{ label: _("Version {version}", { version }), data: data("elo"), ...own }, { data: data("low"), ...band }, { data: data("high"), fill: "-1", ...band }];
  });
  // The first intervals are huge, and would flatten the line.
  const elos = points.map((point) => point.elo);
  const y = { label: "Elo", min: 50 * Math.floor(Math.min(...elos) / 50 - 1), max: 50 * Math.ceil(Math.max(...elos) / 50 + 1) };
  // The library's own labels of times are English.
  const seconds = points.at(-1).at - points[0].at;
  const day = { month: "short", day: "numeric" };
  const detail = seconds > 5 * 86400 ? day : seconds > 600 ? { ...day, hour: "numeric", minute: "2-digit" } : { timeStyle: "medium" };
  const callback = (value, index, ticks) => new Date(ticks[index].value).toLocaleString(LOCALE, detail);
  const x = { type: "time", time: { minUnit: "second" }, ticks: { callback, maxTicksLimit: canvas.parentElement.clientWidth > 600 ? 6 : 3 } };
  const tooltip = { callbacks: { title: ([item]) => new Date(item.parsed.x).toLocaleString(LOCALE) } };
  const legend = { labels: { filter: (item) => item.text, boxHeight: 0 }, onClick: null };
  draw(canvas, "line", { datasets }, { x, y, plugins: { legend, tooltip } });
}

const seatLine = (label, seat, data) => ({ label, data, borderColor: line(seat), borderDash: DASHES[seat], borderWidth: 2, pointRadius: 0 });

// Draws lines along the moves of a game. Returns a function that moves the marker.
function movesChart(canvas, datasets, last, y, onSeek) {
  let current = 0;
  const marker = {
    id: "marker",
    afterDraw({ ctx, chartArea, scales }) {
      ctx.fillStyle = colour("text");
      ctx.fillRect(scales.x.getPixelForValue(current), chartArea.top, 1, chartArea.height);
    },
  };
  const chart = draw(canvas, "line", { datasets }, {
    x: { type: "linear", min: 0, max: last, ticks: { maxTicksLimit: 5, includeBounds: false } },
    y,
    plugins: { legend: { labels: { boxHeight: 0, boxWidth: 24 }, onClick: null }, tooltip: { enabled: false } },
    onClick: (event) => onSeek(Math.round(chart.scales.x.getValueForPixel(event.x))),
  }, [marker]);
  return (move) => {
    current = move;
    chart.draw();
  };
}

export function scoreChart(canvas, frames, names, onSeek) {
  const datasets = names.map((name, seat) => seatLine(name, seat, frames.map((frame, x) => ({ x, y: frame.seats[seat].score }))));
  return movesChart(canvas, datasets, frames.length - 1, { label: _("Score"), ticks: { maxTicksLimit: 5 } }, onSeek);
}

// A seat's line has a point before and after each of its own moves, so a mistake shows as a sheer drop.
export function chanceChart(canvas, reviewed, last, names, onSeek) {
  const datasets = names.flatMap((name, seat) => {
    const own = reviewed.filter((move) => move.seat === seat);
    const data = own.flatMap(({ move: x, chance, loss, mark }) => [{ x, y: 100 * chance, mark }, { x, y: 100 * (chance - loss) }]);
    const pointRadius = data.map(({ mark }) => ({ mistake: 2.5, blunder: 4 })[mark] ?? 0);
    return own.length ? [{ ...seatLine(name, seat, data), pointRadius, pointBackgroundColor: line(seat), clip: false }] : [];
  });
  return movesChart(canvas, datasets, last, { label: names.length > 2 ? _("Above a rival, %") : _("Chance of winning, %"), min: 0, max: 100, ticks: { stepSize: 50 } }, onSeek);
}
