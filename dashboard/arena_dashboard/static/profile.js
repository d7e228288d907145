// The charts of a bot's page.

import { barChart, historyChart } from "./charts.js";

for (const canvas of document.querySelectorAll("canvas")) {
  const { labels, counts, across, history } = canvas.dataset;
  if (labels) barChart(canvas, JSON.parse(labels), JSON.parse(counts), across);
  else historyChart(canvas, JSON.parse(history));
}
