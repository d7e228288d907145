// The charts of a bot's page.

import { barChart, historyChart } from "./charts.js";

for (const canvas of document.querySelectorAll("canvas")) {
  const { bars, across, history } = canvas.dataset;
  if (bars) barChart(canvas, JSON.parse(bars), across);
  else historyChart(canvas, JSON.parse(history));
}
