// Draws each <canvas data-chart> with Chart.js, from the numbers in its data-values.
"use strict";

const COLOURS = ["#0d9488", "#6366f1", "#f59e0b", "#ec4899", "#0ea5e9", "#84cc16"];
const [BRAND] = COLOURS;
const GREY = "#8399a3";

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: "#5c6b74", borderColor: "#eef1f3" });
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.plugins.legend.display = false;

const titled = (text, more = {}) => ({ type: "linear", title: { display: true, text }, ...more });
const bare = { scales: { x: { display: false }, y: { display: false, beginAtZero: true } }, events: [] };
const line = (data, more) => ({ data, borderColor: BRAND, backgroundColor: `${BRAND}1f`, fill: true, pointRadius: 0, cubicInterpolationMode: "monotone", ...more });
const legend = { display: true, position: "bottom", labels: { usePointStyle: true, boxHeight: 7 } };

const TONES = { bad: "#dc4a50", warning: COLOURS[2] };
const AXES = {
  count: { ticks: { precision: 0, maxTicksLimit: 6 } },
  ms: { ticks: { maxTicksLimit: 6 }, title: { display: true, text: "ms" } },
  score: { min: 1, max: 5, ticks: { stepSize: 1 } },
  share: { beginAtZero: true, ticks: { maxTicksLimit: 6, format: { style: "percent", minimumFractionDigits: 0, maximumFractionDigits: 1 } } },
};

function daily({ label, values, type, tone, dots }, at) {
  const colour = TONES[tone] ?? COLOURS[(dots ?? at) % COLOURS.length];
  const shared = { label, data: values, type, borderColor: colour, backgroundColor: colour };
  if (type === "bar") return { ...shared, borderRadius: 2, maxBarThickness: 36 };
  if (dots !== undefined) return { ...shared, showLine: false, clip: false, backgroundColor: `${colour}59`, borderWidth: 0, pointRadius: 3 };
  const isAlone = values.filter((value) => value !== null).length === 1;
  return { ...shared, spanGaps: true, clip: false, borderWidth: 2, pointRadius: isAlone ? 3 : 0, cubicInterpolationMode: "monotone" };
}

function steps(label, values, first, colour, more) {
  const data = values.map((y, at) => ({ x: first + at, y }));
  return { label, data, borderColor: colour, backgroundColor: colour, borderWidth: 2, pointRadius: values.length < 4 ? 3 : 0, ...more };
}

const byStep = (title, y = {}) => ({
  interaction: { mode: "nearest", axis: "x", intersect: false },
  plugins: { legend: { ...legend, labels: { ...legend.labels, filter: ({ text }) => text } } },
  scales: { x: titled(title, { bounds: "data", ticks: { precision: 0, includeBounds: false } }), y },
});

const CHARTS = {
  calls: ({ labels, values }) => ({
    type: "line",
    data: { labels: labels.map((day) => day.slice(5)), datasets: [line(values, { borderWidth: 2 })] },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: { x: { grid: { display: false }, ticks: { maxTicksLimit: 8, maxRotation: 0 } }, y: { beginAtZero: true, ticks: { precision: 0, maxTicksLimit: 6 } } },
    },
  }),
  // A series is { label, values, type }, with a `tone`, or with `dots`: the number of the line that its points go with.
  days: ({ labels, series, axis }) => ({
    type: "bar",
    data: { labels, datasets: series.map(daily) },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: { legend: series.length > 1 ? { ...legend, labels: { ...legend.labels, filter: ({ datasetIndex }) => !("dots" in series[datasetIndex]) } } : {} },
      scales: {
        x: { stacked: true, grid: { display: false }, ticks: { maxTicksLimit: 8, maxRotation: 0, autoSkipPadding: 16, callback: (at) => labels[at].slice(5) } },
        y: { stacked: series[0].type === "bar", beginAtZero: true, ...AXES[axis] },
      },
    },
  }),
  windows: ({ labels, series, axis }) => ({
    type: "line",
    data: {
      labels,
      datasets: series.map(({ label, values, marked }, at) => {
        const colour = marked ? COLOURS[at] : GREY;
        const dot = ({ dataIndex }) => (marked?.[dataIndex] ? TONES.bad : colour);
        return { label, data: values, spanGaps: true, clip: false, borderWidth: 2, borderColor: colour, backgroundColor: colour, pointBackgroundColor: dot, pointBorderWidth: 0, pointRadius: marked ? 4 : 2 };
      }),
    },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { ...legend, labels: { boxHeight: 2, boxWidth: 16 } } },
      scales: { x: { grid: { display: false }, ticks: { maxTicksLimit: 8, maxRotation: 0 } }, y: AXES[axis] ?? { grace: "10%" } },
    },
  }),
  shift: ({ labels, usual, now, drifted }) => ({
    type: "bar",
    data: { labels, datasets: [{ ...usual, backgroundColor: GREY }, { ...now, backgroundColor: drifted ? TONES.bad : BRAND }] },
    options: {
      indexAxis: "y",
      interaction: { mode: "index", axis: "y", intersect: false },
      plugins: { legend },
      scales: { x: AXES.share, y: { grid: { display: false }, ticks: { autoSkip: labels.length > 12, callback: (at) => labels[at].replace(/^(.{16}).{2,}/su, "$1…") } } },
    },
  }),
  spark: (values) => ({ type: "line", data: { labels: values, datasets: [line(values, { borderWidth: 1.5 })] }, options: bare }),
  bars: ({ labels, values }) => ({
    type: "bar",
    data: { labels, datasets: [{ data: values, backgroundColor: `${BRAND}b0`, categoryPercentage: 1, barPercentage: 0.85 }] },
    options: bare,
  }),
  shares: ({ labels, values }) => ({
    type: "doughnut",
    data: { labels, datasets: [{ data: values, backgroundColor: COLOURS }] },
    options: { cutout: "68%" },
  }),
  importance: ({ labels, values }) => ({
    type: "bar",
    data: { labels, datasets: [{ data: values, backgroundColor: BRAND, borderRadius: 3, maxBarThickness: 22 }] },
    options: {
      indexAxis: "y",
      scales: {
        x: { ticks: { format: { style: "percent", maximumFractionDigits: 1, minimumFractionDigits: 0 } } },
        y: { grid: { display: false }, ticks: { autoSkip: false, callback: (at) => labels[at].replace(/^(.{22}).{2,}/su, "$1…") } },
      },
    },
  }),
  residuals: ({ points, x, y }) => ({
    type: "scatter",
    data: { datasets: [{ data: points.map(([x, y]) => ({ x, y })), backgroundColor: `${BRAND}59`, borderWidth: 0, pointRadius: 2.5 }] },
    options: { scales: { x: titled(x), y: titled(y, { grid: { color: ({ tick }) => (tick?.value === 0 ? GREY : "#eef1f3") } }) } },
  }),
  // Step 0 is the last value that the model was shown.
  forecast: ({ truth, value, lower, upper, words }) => ({
    type: "line",
    data: {
      datasets: [
        steps(words.truth, truth, value.length - truth.length + 1, GREY),
        steps(words.value, value, 1, BRAND),
        steps("", lower, 1, "transparent", { pointRadius: 0 }),
        steps(words.band, upper, 1, "transparent", { fill: "-1", backgroundColor: `${BRAND}2e`, pointRadius: 0 }),
      ],
    },
    options: byStep(words.x),
  }),
  errors: ({ model, baseline, words }) => ({
    type: "line",
    data: { datasets: [steps(words.model, model, 1, BRAND), steps(words.baseline, baseline, 1, GREY)] },
    options: byStep(words.x, { beginAtZero: true }),
  }),
  search: ({ points, best, x, y, bestLabel }) => ({
    type: "scatter",
    data: {
      datasets: [
        ...Object.entries(points).map(([label, data], at) => ({ label, data, backgroundColor: COLOURS[at % COLOURS.length], borderWidth: 0, pointRadius: 4 })),
        { type: "line", label: bestLabel, data: best, stepped: true, borderColor: GREY, borderWidth: 1.5, pointRadius: 0 },
      ],
    },
    options: {
      plugins: { legend },
      scales: { x: titled(x, { ticks: { precision: 0 } }), y: titled(y) },
    },
  }),
};

htmx.onLoad((content) => {
  for (const chart of Object.values(Chart.instances)) if (!chart.canvas.isConnected) chart.destroy();
  for (const canvas of content.querySelectorAll("canvas[data-chart]")) {
    new Chart(canvas, CHARTS[canvas.dataset.chart](JSON.parse(canvas.dataset.values)));
  }
});
