// Pictures of a vector with one value for each feature: an atom, a sample or a fit.

const BLUE = "#2166ac";
const RED = "#b2182b";
const INK = "#24292f";
const RULE = "#d8dee4";
// Neighbouring colours of this list stay apart with colour blindness.
const GROUP_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7f7f7f"];

const isPixels = ["patch", "gradients"].includes(data.picture.kind);

// Runs of features whose names begin alike, such as "liver 0h", "liver 6h", "lung 0h"... Names are
// cut at the first separator, or at the second if that gives a better number of groups.
const featureGroups = (() => {
  if (data.picture.kind !== "bars" || !hasFeatureNames) return [];
  for (const pattern of [/^[^\s_:|/]+[\s_:|/]+[^\s_:|/]+[\s_:|/]+/, /^[^\s_:|/]+[\s_:|/]+/]) {
    const groups = [];
    for (let index = 0; index < summary.features; index++) {
      const prefix = featureName(index).match(pattern)?.[0] ?? "";
      if (groups.at(-1)?.prefix !== prefix) groups.push({ prefix, start: index });
      groups.at(-1).end = index + 1;
    }
    const areNamed = groups.every(group => group.prefix);
    if (areNamed && groups.length > 1 && groups.length <= Math.min(16, summary.features / 3)) return groups;
  }
  return [];
})();

function barColour(index, value) {
  const group = featureGroups.findIndex(({ end }) => index < end);
  if (group >= 0) return GROUP_COLOURS[group % GROUP_COLOURS.length];
  return value < 0 ? RED : BLUE;
}

// A plotting area for `slots` features, with functions from a feature and a value to pixels.
function frame(left, top, width, height, slots, values) {
  let [low, high] = range(values);
  if (low === high) high = 1;
  return {
    left, top, width, height, low, high,
    step: width / slots,
    x: slot => left + (slot * width) / slots,
    y: value => top + ((high - value) / (high - low)) * height,
  };
}

function tickLabel(value) {
  return Math.abs(value) >= 1e4 ? value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 }) : number(value);
}

function valueAxis(area, title) {
  const middle = area.top + area.height / 2;
  return [
    ticks(area.low, area.high, 4).map(value => [
      svg("path", { d: `M${area.left} ${area.y(value)}h${area.width}`, stroke: value ? "#eaeef2" : "#8c959f" }),
      svg("text", { x: area.left - 6, y: area.y(value) + 4, "text-anchor": "end" }, tickLabel(value)),
    ]),
    svg("text", { transform: `translate(11 ${middle}) rotate(-90)`, "text-anchor": "middle" }, title),
  ];
}

function bar(area, slot, value, colour, ...children) {
  if (!value) return null;
  const width = Math.min(0.78 * area.step, 56);
  return svg("rect", {
    x: area.x(slot + 0.5) - width / 2, y: area.y(Math.max(value, 0)),
    width, height: Math.abs(area.y(value) - area.y(0)), fill: colour,
  }, children);
}

// A short line across each bar's place.
function marks(area, values) {
  const width = Math.min(0.9 * area.step, 64);
  const d = values.map((value, i) => `M${area.x(i + 0.5) - width / 2} ${area.y(value)}h${width}`).join("");
  return svg("path", { d, stroke: INK, "stroke-width": 1.5 });
}

// Missing values leave a gap.
function curve(area, values, style) {
  const d = values.map((value, i) => {
    if (Number.isNaN(value)) return "";
    const command = i === 0 || Number.isNaN(values[i - 1]) ? "M" : "L";
    return `${command}${area.x(i + 0.5).toFixed(1)} ${area.y(value).toFixed(1)}`;
  }).join("");
  return svg("path", { d, fill: "none", "stroke-linejoin": "round", ...style });
}

function groupBands(area) {
  return featureGroups.map(({ prefix, start, end }) => {
    const width = (end - start) * area.step;
    const name = prefix.replace(/[\s_:|/]+$/, "");
    return [
      svg("rect", { x: area.x(start) + 1, y: area.top - 10, width: width - 2, height: 4, fill: barColour(start) }),
      svg("text", { x: area.x((start + end) / 2), y: area.top - 15, "text-anchor": "middle" },
        shorten(name, Math.max(2, Math.floor(width / 6.5))), svg("title", {}, name)),
    ];
  });
}

// Labels every bar if there is room, upright if need be. Otherwise it labels about ten features.
function featureAxis(area) {
  const bottom = area.top + area.height;
  const names = Array.from({ length: summary.features }, (_, index) => {
    const prefix = featureGroups.find(({ end }) => index < end)?.prefix ?? "";
    return hasFeatureNames ? featureName(index).slice(prefix.length) : `${index + 1}`;
  });
  const longest = Math.min(18, range(names.map(name => name.length))[1]);
  const fitsFlat = 7 * longest + 6 <= area.step;
  if (data.picture.kind === "bars" && hasFeatureNames && area.step >= 8 && !fitsFlat) {
    const size = Math.min(12, area.step + 0.5);
    const labels = names.map((name, index) => svg("text", {
      transform: `translate(${area.x(index + 0.5) + size / 3} ${bottom + 5}) rotate(-90)`,
      "text-anchor": "end", style: `font-size: ${size}px`,
    }, shorten(name, 18)));
    return { labels, height: 10 + 0.72 * size * longest };
  }
  const stride = fitsFlat ? 1 : Math.max(1, Math.ceil(ticks(0, summary.features, longest > 10 ? 6 : 12)[1]));
  const labels = names.map((name, index) => (hasFeatureNames ? index : index + 1) % stride === 0 && [
    svg("path", { d: `M${area.x(index + 0.5)} ${bottom}v4`, stroke: "#8c959f" }),
    svg("text", { x: area.x(index + 0.5), y: bottom + 17, "text-anchor": "middle" }, shorten(name, 18)),
  ]);
  return { labels, height: 24 };
}

// Bars or a curve with axes. `other` is a second vector to draw over the first; it may be absent.
function chart(values, title, other) {
  const top = featureGroups.length ? 30 : 8;
  const area = frame(68, top, 962, 130, values.length, values.concat(other ?? []));
  const axis = featureAxis(area);
  const shapes = data.picture.kind === "curve"
    ? [curve(area, values, { stroke: BLUE, "stroke-width": 2 }),
      other && curve(area, other, { stroke: INK, "stroke-dasharray": "4 3" })]
    : [values.map((value, index) => bar(area, index, value, barColour(index, value),
      svg("title", {}, `${featureName(index)}: about ${number(value)}`))),
    other && marks(area, other)];
  return svg("svg", { viewBox: `0 0 1040 ${top + area.height + axis.height}`, role: "img" },
    valueAxis(area, title), groupBands(area), shapes, axis.labels);
}

function sparkline(values) {
  const area = frame(0, 2, 200, 44, values.length, values);
  return svg("svg", { viewBox: "0 0 200 48" },
    svg("path", { d: `M0 ${area.y(0)}h200`, stroke: RULE }),
    data.picture.kind === "curve"
      ? curve(area, values, { stroke: BLUE, "stroke-width": 1.5 })
      : values.map((value, index) => bar(area, index, value, barColour(index, value))));
}

// Zero is black if no value is negative, and otherwise middle gray.
function patch(values, [low, high]) {
  const { width, height, channels } = data.picture;
  const peak = Math.max(-low, high) || 1;
  const image = new ImageData(width, height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let channel = 0; channel < 3; channel++) {
      const level = values[pixel * channels + (channel % channels)] / peak;
      image.data[4 * pixel + channel] = 255 * (low < 0 ? (level + 1) / 2 : level);
    }
    image.data[4 * pixel + 3] = Number.isNaN(values[pixel * channels]) ? 0 : 255;
  }
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// Each of a SIFT descriptor's 4 x 4 cells has a ray for each of its 8 gradient directions.
function gradients(values, [low, high]) {
  const rays = sign => values.map((value, index) => {
    const length = (5 * sign * value) / Math.max(-low, high);
    if (!(length > 0)) return "";
    const cell = Math.floor(index / 8);
    const angle = (index * Math.PI) / 4;
    return `M${10 * (cell % 4) + 5} ${10 * Math.floor(cell / 4) + 5}` +
      `l${(length * Math.cos(angle)).toFixed(2)} ${(length * Math.sin(angle)).toFixed(2)}`;
  }).join("");
  return svg("svg", { viewBox: "0 0 40 40", "stroke-width": 0.6, style: "background: #f6f8fa" },
    svg("path", { d: rays(1), stroke: BLUE }), svg("path", { d: rays(-1), stroke: RED }));
}

function pixels(values, limits = range(values)) {
  return data.picture.kind === "patch" ? patch(values, limits) : gradients(values, limits);
}

// The bars' heights are square roots, so that a few outliers show beside thousands of samples.
function misfitHistogram(title, format) {
  const { histogram, largest, bad } = data.misfits;
  const heights = histogram.map(Math.sqrt);
  const area = frame(68, 8, 550, 110, histogram.length, heights);
  const width = largest / histogram.length;
  return svg("svg", { viewBox: "0 0 640 158", role: "img" },
    ticks(0, area.high, 6).filter(Number.isInteger).map(height => [
      svg("path", { d: `M68 ${area.y(height)}h550`, stroke: "#eaeef2" }),
      svg("text", { x: 62, y: area.y(height) + 4, "text-anchor": "end" }, tickLabel(height * height)),
    ]),
    svg("text", { transform: "translate(11 63) rotate(-90)", "text-anchor": "middle" }, "samples (root scale)"),
    heights.map((height, bin) => bar(area, bin, height && Math.max(height, area.high / 50),
      (bin + 0.5) * width > bad ? RED : BLUE, svg("title", {}, plural(histogram[bin], "sample")))),
    svg("path", { d: "M68 118h550", stroke: "#8c959f" }),
    ticks(0, largest, 6).map(value =>
      svg("text", { x: area.x(value / width), y: 134, "text-anchor": "middle" }, format(value))),
    svg("text", { x: 343, y: 153, "text-anchor": "middle" }, title));
}
