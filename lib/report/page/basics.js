// The page's data, and helpers for elements and numbers. Names from the user's files only ever
// become text nodes, so no name can act as markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const summary = data.summary;
data.atoms.forEach((atom, index) => { atom.index = index; });

// Children are nodes, strings or arrays of them. Absent ones (false, null, undefined) are skipped.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter(child => child));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const count = value => value.toLocaleString("en-US");
const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

function number(value) {
  if (value === null || Number.isNaN(value)) return "unknown";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) return value.toExponential(2);
  return value.toLocaleString("en-US", size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

function percent(share) {
  if (share === null) return "unknown";
  if (share > 0 && share < 0.0001) return "<0.01%";
  if (share > 0.999 && share < 1) return ">99.9%";
  const digits = share > 0.99 ? 3 : 2;
  return `${(100 * share).toLocaleString("en-US", { maximumSignificantDigits: digits })}%`;
}

function shorten(text, length) {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

// Reverses ac_quantized_vector().
function decode(vector) {
  const levels = Int8Array.from(atob(vector.levels), character => character.charCodeAt(0));
  return Array.from(levels, level => (level === -128 ? NaN : (level * vector.peak) / 127));
}

const hasFeatureNames = Object.keys(data.features).length > 0;
const featureName = index => data.features[index] ?? `feature ${index + 1}`;

// The least and the greatest of the values and 0.
function range(values) {
  return values.reduce(([low, high], value) => [value < low ? value : low, value > high ? value : high], [0, 0]);
}

// Round values between two limits, about `wanted` of them.
function ticks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough * 0.999);
  const values = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) values.push(i * step || 0);
  return values;
}
