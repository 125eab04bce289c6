// The tile and the card of an atom, and the card of a badly fitted sample.

// The default of ac-inspect's --match-cosine, from which two atoms count as the same.
const NEAR_COPY = 0.95;

const isNearCopy = atom => Math.abs(atom.nearest?.cosine) >= NEAR_COPY;
const atomLink = atom => html("a", { href: `#atom-${atom.index + 1}`, dir: "auto" }, atom.name);
const matchOf = atom => atom.match && data.known[atom.match.index];
const cosine = value => value.toFixed(3);
const misfitText = data.counts ? percent : number;
const bold = text => html("b", { dir: "auto" }, text);

// Hundreds of signed coordinates, as in an embedding, tell less about an atom than its samples do.
const isEmbedding = ["bars", "top"].includes(data.picture.kind) && summary.features > 128 &&
  !featureGroups.length && data.atoms.some(atom => atom.features.some(([, value]) => value < 0)) &&
  Object.values(data.samples).some(sample => !sample.name.startsWith("sample "));

// The first column is a name, and the others are numbers unless they are cells already.
function table(headings, rows) {
  const cell = (tag, content, column) =>
    content instanceof Node ? content : html(tag, column ? { class: "number" } : {}, content);
  return html("table", {},
    html("tr", {}, headings.map((heading, column) => cell("th", heading, column))),
    rows.map(row => html("tr", {}, row.map((content, column) => cell("td", content, column)))));
}

function topFeatures(atom) {
  if (!atom.features.length) return html("p", { class: "quiet" }, "This atom is all zeros.");
  const peak = Math.abs(atom.features[0][1]);
  return table([data.picture.kind === "curve" ? "Top peaks" : "Top features", "", "Weight"], atom.features.map(([index, value]) => [
    featureName(index),
    html("td", { class: "meter" }, html("div", {
      style: `width: ${(100 * Math.abs(value)) / peak}%; background: ${barColour(index, value)}`,
    })),
    number(value),
  ]));
}

// Samples with the sign of the largest amount come first, since the two signs often mean
// different things.
function samplesBySign(atom) {
  const leads = ([, amount]) => Math.sign(amount) === Math.sign(atom.samples[0][1]);
  return [...atom.samples.filter(leads), ...atom.samples.filter(sample => !leads(sample))];
}

function topSamples(atom) {
  if (!atom.samples.length) return html("p", { class: "quiet" }, "No sample uses this atom.");
  return table(["Top samples", "Amount", "Share of sample"], samplesBySign(atom).map(
    ([index, amount, share]) => [data.samples[index].name, number(amount), percent(share)]));
}

function figure(picture, ...caption) {
  return html("figure", {}, picture, html("figcaption", {}, caption));
}

function sampleGallery(atom) {
  return html("div", { class: "gallery" }, html("h4", {}, "Top samples, with their amounts"),
    samplesBySign(atom).map(([index, amount]) => {
      const { name, values } = data.samples[index];
      return figure(pixels(decode(values)), bold(number(amount)),
        html("div", { title: name }, name.split("/").slice(-2).join("/")));
    }));
}

// The matched atom, with the sign and the length of the atom that it is drawn beside.
function alignedMatch(atom, values) {
  if (!matchOf(atom)?.values) return undefined;
  const known = decode(matchOf(atom).values);
  const length = vector => Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0));
  const factor = (Math.sign(atom.match.cosine) * length(values)) / length(known);
  return known.map(value => factor * value);
}

function legend(first, second) {
  const [shapes, overlay] = data.picture.kind === "curve" ? ["Solid", "Dashed"] : ["Bars", "Black marks"];
  return html("div", { class: "legend" }, `${shapes}: `, first, `. ${overlay}: `, second, ".");
}

function atomBody(atom) {
  const values = atom.values && decode(atom.values);
  const match = values && alignedMatch(atom, values);
  const samples = () => html("div", { class: "wide" }, topSamples(atom));
  if (values && isPixels) {
    const hasGallery = atom.samples.length > 0 && data.samples[atom.samples[0][0]].values;
    return html("div", { class: "columns" }, figure(pixels(values), "The atom"),
      match && figure(pixels(match), "Its best match"), hasGallery ? sampleGallery(atom) : samples());
  }
  if (isEmbedding)
    return [samples(), html("details", {}, html("summary", { class: "quiet" }, "Coordinates"),
      values && chart(values, "weight", match), topFeatures(atom))];
  return [
    values && chart(values, "weight", match),
    match && legend("this atom", [matchOf(atom).name, ", scaled to the same length"]),
    html("div", { class: "columns" }, html("div", { class: "narrow" }, topFeatures(atom)), samples()),
  ];
}

function badges(atom) {
  const badge = (kind, text) => html("span", { class: `badge ${kind}` }, text);
  return [
    atom.stable === true && badge("good", "stable"),
    atom.stable === false && badge("doubt", "not stable"),
    atom.uses === 0 && badge("doubt", "unused"),
    isNearCopy(atom) && badge("doubt", "near-copy"),
    data.match && !atom.matched && badge("doubt", "no match"),
  ];
}

function card(attributes, heading, facts, body) {
  return html("article", attributes,
    html("div", { class: "heading" }, heading),
    html("div", { class: "facts" }, facts.map(fact => fact && html("span", {}, fact))),
    body);
}

function atomCard(atom) {
  return card({ id: `atom-${atom.index + 1}` }, [html("h3", { dir: "auto" }, atom.name), badges(atom)], [
    ["Used by ", bold(plural(atom.uses, "sample")), ` (${percent(atom.uses / summary.samples)})`],
    ["Share ", bold(percent(atom.share))],
    "stability" in atom && ["Stability ", bold(atom.stability.toFixed(2))],
    atom.nearest && ["Nearest ", atomLink(data.atoms[atom.nearest.index]), ` (cosine ${cosine(atom.nearest.cosine)})`],
    atom.match && ["Best match ", bold(matchOf(atom).name), ` (cosine ${cosine(atom.match.cosine)})`],
  ], atomBody(atom));
}

function thumbnail(atom) {
  if (isEmbedding) return html("p", {}, atom.samples.length > 0 && data.samples[atom.samples[0][0]].name);
  if (!atom.values) return html("p", {}, atom.features.slice(0, 10).map(([index]) => featureName(index)).join(", "));
  return isPixels ? pixels(decode(atom.values)) : sparkline(decode(atom.values));
}

function atomTile(atom) {
  const notes = [
    atom.stable === false && "not stable",
    data.match && (atom.matched ? `like ${matchOf(atom).name} (${atom.match.cosine.toFixed(2)})` : "no match"),
  ].filter(note => note).join(" · ");
  return html("a", { class: "tile", href: `#atom-${atom.index + 1}`, title: atom.name },
    html("div", {}, bold(atom.name), html("span", { class: "share quiet" }, percent(atom.share))),
    thumbnail(atom),
    notes && html("div", { class: "note" }, notes));
}

function badFitBody(sample) {
  const differences = table(["Largest differences", "Sample", "Fit"], sample.features.map(
    ([index, value, fitted]) => [featureName(index), number(value), number(fitted)]));
  if (!sample.values) return differences;
  const values = decode(sample.values);
  const fit = decode(sample.fit);
  if (isPixels) {
    const rest = values.map((value, index) => value - fit[index]);
    const limits = range(values.concat(fit));
    return html("div", { class: "columns" }, figure(pixels(values, limits), "The sample"),
      figure(pixels(fit, limits), "Its fit"), figure(pixels(rest), "The difference, at full contrast"));
  }
  const picture = [chart(values, data.counts ? "count" : "value", fit), legend("the sample", "its fit")];
  return [!isEmbedding && picture, html("details", {},
    html("summary", { class: "quiet" }, "Largest differences"), isEmbedding && picture, differences)];
}

function badFitCard(sample) {
  const isBad = sample.misfit > data.misfits.bad;
  return card({}, [
    html("h3", { dir: "auto" }, sample.name),
    isBad && html("span", { class: "badge doubt" }, "fits badly"),
  ], [
    ["Misfit ", bold(misfitText(sample.misfit))],
    ["Unexplained ", bold(percent(sample.unexplained))],
    ["Cosine with its fit ", bold(cosine(sample.cosine ?? NaN))],
    data.counts && ["Total count ", bold(count(sample.total ?? NaN))],
    `Sample ${count(sample.index + 1)} of the input`,
  ], badFitBody(sample));
}
