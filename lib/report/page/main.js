// Fills the page. Only one page of tiles and one of cards exist at a time, so that it stays quick
// with thousands of atoms.

const byId = id => document.getElementById(id);
const put = (element, ...children) => { element.replaceChildren(); fill(element, {}, children); };

function showHeading() {
  document.title = `Atoms of ${data.dictionary.split("/").at(-1)}`;
  put(byId("title"), document.title);
  put(byId("subtitle"), `${plural(summary.samples, "sample")} of ${plural(summary.features, "feature")}, from ${data.data}`);
  const ofAtoms = value => `${count(value)} of ${count(summary.atoms)}`;
  const totals = [
    [count(summary.atoms), summary.atoms === 1 ? "atom" : "atoms"],
    [number(summary.mean_nonzeros), "atoms in a sample, on average"],
    [percent(summary.explained), `of the ${data.counts ? "counts" : "sum of squares"} explained`],
    "stable_atoms" in summary && [ofAtoms(summary.stable_atoms), "atoms are stable"],
    data.match && [ofAtoms(summary.matched_atoms), "atoms match a known atom"],
    [count(summary.badly_fitted), summary.badly_fitted === 1 ? "sample fits badly" : "samples fit badly"],
  ];
  put(byId("totals"), totals.map(total => total && html("div", {}, bold(total[0]), html("span", {}, total[1]))));
}

function showChecks() {
  const MOST_NAMED = 8;
  const listed = (label, test) => {
    const atoms = data.atoms.filter(test);
    return atoms.length > 0 && [
      `${label}: `, atoms.slice(0, MOST_NAMED).map((atom, place) => [place > 0 && ", ", atomLink(atom)]),
      atoms.length > MOST_NAMED && ` and ${count(atoms.length - MOST_NAMED)} more`, ".",
    ];
  };
  const matchers = new Map();
  for (const { match } of data.atoms.filter(atom => atom.matched))
    matchers.set(match.index, (matchers.get(match.index) ?? 0) + 1);
  const checks = [
    ...data.warnings.map(warning => `Warning: ${warning}.`),
    listed("Not stable, so perhaps an accident of these samples", atom => atom.stable === false),
    listed("Nearly a copy of another atom, so amounts may be split between the two", isNearCopy),
    listed("Used by no sample", atom => atom.uses === 0),
    data.match && listed(`No match in ${data.match.name.split("/").at(-1)}`, atom => !atom.matched),
    listed("Matched to the same known atom as another", atom => atom.matched && matchers.get(atom.match.index) > 1),
  ].filter(check => check);
  byId("checks").hidden = checks.length === 0;
  put(byId("checks").querySelector("ul"), checks.map(check => html("li", {}, check)));
}

// A section that shows one page of the listed atoms.
class PagedSection {
  constructor(id, size, draw) {
    Object.assign(this, { element: byId(id), size, draw });
  }

  // Shows the page that holds this place in the list.
  show(atoms, place) {
    const first = place - (place % this.size);
    const end = Math.min(first + this.size, atoms.length);
    const button = (text, target) => {
      const element = html("button", {}, text);
      element.disabled = target < 0 || target >= atoms.length;
      element.onclick = () => {
        this.show(atoms, target);
        this.element.scrollIntoView();
      };
      return element;
    };
    put(this.element.querySelector(".items"), atoms.slice(first, end).map(this.draw));
    put(this.element.querySelector(".pager"),
      atoms.length === 0 && "No atom has that text in its name, its match, or its top features or samples.",
      atoms.length > this.size && [
        button("Previous", first - this.size),
        `Atoms ${count(first + 1)} to ${count(end)} of ${count(atoms.length)}`,
        button("Next", end),
      ]);
  }
}

const tiles = new PagedSection("overview", isPixels ? 96 : 50, atomTile);
const cards = new PagedSection("atoms", summary.atoms <= 50 ? 50 : 12, atomCard);

// Each gives the key of an atom, and the least key comes first.
const orders = [
  ["largest share", atom => -atom.share],
  ["most uses", atom => -atom.uses],
  ["fewest uses", atom => atom.uses],
  ["order in the file", atom => atom.index],
  ["closest neighbour", atom => -Math.abs(atom.nearest?.cosine ?? 0)],
  "stable_atoms" in summary && ["least stable", atom => atom.stability ?? 2],
  data.match && ["worst match", atom => Math.abs(atom.match?.cosine ?? 0)],
].filter(order => order);

function searchableText(atom) {
  return [
    atom.name, matchOf(atom)?.name,
    ...atom.features.map(([index]) => data.features[index]),
    ...atom.samples.map(([index]) => data.samples[index].name),
  ].join("\n").toLowerCase();
}

function listedAtoms() {
  const wanted = byId("search").value.trim().toLowerCase();
  const [, key] = orders[byId("order").selectedIndex];
  return data.atoms.filter(atom => !wanted || searchableText(atom).includes(wanted))
    .sort((a, b) => key(a) - key(b));
}

function showAtoms() {
  const atoms = listedAtoms();
  tiles.show(atoms, 0);
  cards.show(atoms, 0);
}

// Brings up the card that an address such as #atom-7 names, even if the search hides it.
function revealAtom(address) {
  const atom = data.atoms[address.match(/^#atom-(\d+)$/)?.[1] - 1];
  if (!atom) return;
  if (!listedAtoms().includes(atom)) {
    byId("search").value = "";
    showAtoms();
  }
  const atoms = listedAtoms();
  cards.show(atoms, atoms.indexOf(atom));
  const chosen = byId(`atom-${atom.index + 1}`);
  chosen.classList.add("chosen");
  chosen.scrollIntoView();
}

function showFits() {
  const { median, bad } = data.misfits;
  const title = data.counts ? "misfit: the share of the counts, beyond chance" : "misfit: the root mean square error";
  if (!data.worst.length) {
    put(byId("misfits"), html("p", {}, data.counts ? "Every sample fits as well as chance allows." : "Every sample fits exactly."));
    return;
  }
  put(byId("misfits"),
    html("p", {}, `The median misfit is ${misfitText(median)}. A sample fits badly above ${misfitText(bad)}, ` +
      `which holds for ${count(summary.badly_fitted)} of ${count(summary.samples)}. Such a sample may contain ` +
      "something that no atom describes, or a fault of measurement."),
    misfitHistogram(title, misfitText));
  put(byId("fit").querySelector(".items"), data.worst.map(badFitCard));
}

function showTerms() {
  const weight = data.counts ? "the counts that it contributes" : "the squared length that it contributes";
  const terms = [
    ["Atom", "A pattern with a weight for each feature. The dictionary is the set of all atoms."],
    ["Amount", "What an atom is multiplied by in one sample. A sample's fit is the sum of its atoms times " +
      "their amounts. The top samples have the largest amounts, of either sign."],
    ["Share", `An atom's part of the fits, measured by ${weight}: over all samples, or in one sample.`],
    ["Cosine", "How alike two patterns are. It is 1 for the same shape, and 0 for unrelated ones. " +
      `Atoms with a cosine of ${NEAR_COPY} or more, of either sign, are near-copies.`],
    "stable_atoms" in summary && ["Stability", "The share of the searches on resampled data that found " +
      "the atom again. An atom is stable from 0.8 up."],
    data.match && ["Match", `The atom with the largest cosine among the ${count(data.match.atoms)} of ` +
      `${data.match.name}. It counts as a match from ${data.match.cosine} up.`],
    ["Unexplained", data.counts
      ? "The sum of the absolute differences between counts and fit, divided by the sum of both."
      : "The sum of the squared differences between values and fit, divided by the sum of the squared values."],
    ["Misfit", data.counts
      ? "The unexplained share, less what chance could leave in a sample of that size under Poisson noise. " +
        "A sample fits badly above twice the median misfit, and above 10%."
      : "The root mean square difference between a sample and its fit. A sample fits badly if that is more " +
        "than three interquartile ranges above the upper quartile, and above a tenth of the data's root mean square."],
  ];
  put(byId("terms").querySelector("dl"), terms.map(term => term && [html("dt", {}, term[0]), html("dd", {}, term[1])]));
  const settings = Object.entries(data.coding).map(([key, value]) => `${key} ${typeof value === "number" ? number(value) : value}`);
  const normalized = { l2: "Each sample was scaled to length 1 first. ", standardize: "Each feature was standardized first. " };
  const lacksPictures = data.picture.kind !== "top" && data.atoms.some(atom => !atom.values);
  put(byId("colophon"), `The dictionary is ${data.dictionary}. Coding settings: ${settings.join(", ")}. `,
    normalized[data.normalization],
    lacksPictures && "To keep this file small, the atoms with the least share are shown by their top features only. ",
    `Pictures are rounded to 1/127 of their largest value. Made by ac-report ${data.version}.`);
}

showHeading();
showChecks();
put(byId("order"), orders.map(([name]) => html("option", {}, name)));
byId("overview").querySelector(".items").classList.toggle("pixels", isPixels);
byId("search").oninput = showAtoms;
byId("order").onchange = showAtoms;
showAtoms();
showFits();
showTerms();
revealAtom(location.hash);
addEventListener("hashchange", () => revealAtom(location.hash));
// A link to the present address fires no hashchange, but the card may have been paged away.
addEventListener("click", event => {
  if (event.target.closest("a")?.hash === location.hash) revealAtom(location.hash);
});
