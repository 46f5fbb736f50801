"use strict";
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const lines = JSON.parse(byId("data").textContent);
const { direction, measure } = byId("lines").dataset;
const systems = JSON.parse(byId("lines").dataset.systems);
const rate = (read) => (100 * read.errors) / Math.max(read.length, 1);
const badness = {
  errors: (line) => line.read[0].errors,
  rate: (line) => rate(line.read[0]),
  doubt: (line) => -(line.read[0].sure ?? 0),
  difference: (line) => Math.abs(line.read[0].errors - line.read[1].errors),
  corpus: () => 0,
};
let chosen = [];
let first = 0;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function picture(line) {
  const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${line.image}`, alt: `The image of ${line.id}` });
  const words = line.read[0].words.filter(([, state]) => state < 2);
  const boxes = line.boxes.map((box, index) => {
    const drawn = element("span", words[index]?.[1] ? "box wrong" : "box");
    const [left, top, width, height] = box.map((share) => `${share / 10}%`);
    Object.assign(drawn.style, { left, top, width, height });
    drawn.title = words[index]?.[0] ?? "";
    return drawn;
  });
  return element("div", "picture", image, ...boxes);
}

function reading(read, index) {
  const sures = [...(read.sures ?? [])];
  const words = read.words.flatMap(([text, state]) => {
    const word = element("span", ["", "wrong", "missed"][state], text);
    const rated = state < 2 && sures.length;
    return [rated ? element("ruby", "", word, element("rt", "", Math.round(100 * sures.shift()))) : word, " "];
  });
  const sure = read.sure == null ? "" : `, confidence ${Math.round(100 * read.sure)}%`;
  const summary = `: ${measure} ${rate(read).toFixed(1)}%${sure}${read.fault ? `; ${read.fault}` : ""}`;
  const about = Object.assign(element("small", "", element("bdi", "", systems[index]), summary), { dir: "ltr" });
  return element("div", "", element("p", "text", ...words), about);
}

function article(line) {
  const about = element("div", "about", element("bdi", "id", line.id), line.writer && " by ", element("bdi", "", line.writer));
  const body = element("div", "", line.image ? picture(line) : "", element("p", "text truth", line.truth));
  body.append(element("div", "systems", ...line.read.map(reading)));
  body.dir = direction;
  return element("article", "", about, body);
}

function show(start) {
  first = start;
  const end = Math.min(first + PAGE, chosen.length);
  byId("lines").replaceChildren(...chosen.slice(first, end).map(article));
  byId("shown").textContent = chosen.length ? `${first + 1} to ${end} of ${chosen.length}` : "No line matches";
  byId("previous").disabled = first === 0;
  byId("next").disabled = end === chosen.length;
}

function choose() {
  const wanted = byId("find").value.trim().normalize().toLowerCase();
  const worth = badness[byId("order").value];
  for (const line of wanted ? lines : []) {
    const read = line.read.map((own) => own.words.map(([text]) => text).join(" "));
    line.searched ??= [line.id, line.writer, line.truth, ...read].join("\n").normalize().toLowerCase();
  }
  chosen = lines.filter((line) => !wanted || line.searched.includes(wanted)).sort((a, b) => worth(b) - worth(a));
  show(0);
}

function turn(pages) {
  show(first + pages * PAGE);
  document.querySelector(".legend").scrollIntoView({ block: "center" });
}

byId("controls").addEventListener("input", choose);
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
choose();
