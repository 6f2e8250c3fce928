import { heatMap } from "../charts/bars.js";
import { lineChart } from "../charts/lines.js";
import { save } from "../parts/downloads.js";
import { getCorpus, trail } from "../parts/frames.js";
import { get } from "../ui/api.js";
import { card, facts, heading, noted, notice, split, table } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { labelled } from "../ui/messages.js";
import { nameOf } from "../ui/names.js";

// As many as there are colours. The heat map also has room for no more.
const DRAWN_ARMS = 8;

const FILES = {
  cells: "each method at each budget",
  random_curve: "random picks by budget",
  runs: "every run",
  learning: "AUC by budget",
  grid: "methods by representation",
};

const auc = (value) => format.fixed(value, 3);
const signed = (value) => (value < 0 ? "−" : "+") + auc(Math.abs(value));
const same = (one, other) => one.method === other.method && one.representation === other.representation;
const isRandom = (arm) => arm.method === "random";
const leaders = (study) => study.ranking.filter((arm) => !isRandom(arm)).slice(0, DRAWN_ARMS);

function armNamer(study) {
  const several = study.representations.length > 1;
  return ({ method, representation }) =>
    nameOf(method) + (several && representation ? ` (${nameOf(representation)})` : "");
}

function aucChart(study) {
  const name = armNamer(study);
  const along = (arm) =>
    study.cells.filter((cell) => same(cell, arm)).map((cell) => ({ x: cell.budget, y: cell.auc.estimate }));
  const random = study.ranking.find(isRandom);
  return lineChart({
    x: { label: "Training documents", format: format.count, log: true },
    y: { label: "AUC", format: auc, tick: (value) => format.decimal(value, 3), ceiling: 1 },
    series: [
      ...leaders(study).map((arm, tone) => ({ name: name(arm), tone, dots: true, points: along(arm) })),
      { name: "Random", tone: "quiet", shape: "dashed", points: along(random) },
    ],
    height: "19rem",
  });
}

function worthOf({ worth, worth_is }) {
  const rounding = { at_least: "floor", at_most: "ceil" }[worth_is];
  return `${rounding ? worth_is.replace("_", " ") : "about"} ${format.fixed(worth, 1, rounding)} random`;
}

function rankingTable(study) {
  const gain = ({ estimate, low, high }) =>
    noted(signed(estimate), low !== null && `${signed(low)} to ${signed(high)}`);
  return table(
    study.ranking,
    ["Method", armNamer(study)],
    ["Mean AUC", (arm) => auc(arm.auc.estimate), "number optional"],
    ["Against random", (arm) => !isRandom(arm) && gain(arm.auc_gain), "number"],
    ["One label is worth", (arm) => !isRandom(arm) && arm.worth !== null && worthOf(arm), "number wraps"],
  );
}

function overlapCard(study) {
  const { arms, shares, budget, chance } = study.overlap;
  const shown = [...leaders(study), ...arms.filter(isRandom)].map((arm) =>
    arms.findIndex((each) => same(each, arm)),
  );
  const names = shown.map((at) => armNamer(study)(arms[at]));
  const note = `The share of ${format.plural(budget, "pick")} that two methods have in common. Chance alone gives ${format.percent(chance)}.`;
  return (
    shown.length > 1 &&
    card(
      "Overlap",
      note,
      heatMap(
        names,
        shown.map((row) => shown.map((column) => shares[row][column])),
        format.wholePercent,
      ),
    )
  );
}

function design({ parameters, documents, representations, seed }) {
  return facts(
    ["Relevant", parameters.positive_values.join("; ")],
    ["Not relevant", documents.negative_values.map((value) => value || "Blank").join("; ")],
    [
      "Documents",
      `${format.count(documents.studied)}, of which ${format.count(documents.positives)} relevant`,
    ],
    ["Held out to test", format.count(documents.test)],
    ["Repeats", format.count(parameters.splits)],
    ["Classifier", format.sentence(parameters.classifier).replace("bayes", "Bayes")],
    ["Representation", representations.map(({ name }) => nameOf(name)).join(", ")],
    ["Seed", h("code", String(seed))],
  );
}

function downloadForm(study) {
  const files = (paths, kind, type) =>
    Object.entries(paths).map(([name, path]) => ({
      path,
      title: `${kind}: ${FILES[name] ?? name}`,
      filename: `${study.id}-${name}.${type}`,
    }));
  const all = [...files(study.tables, "Table", "csv"), ...files(study.plots, "Plot", "svg")];
  const choice = field.choice(
    "path",
    "File",
    all.map(({ path, title }) => [path, title]),
    { hint: "Tables are CSV, and plots SVG." },
  );
  const action = ({ path }) => save(path, all.find((file) => file.path === path).filename);
  return form({ fields: [choice], submit: "Download", writes: false, tone: "plain", action });
}

export default async function studyPage(id) {
  const study = await get(`/v1/studies/${id}`);
  const corpus = await getCorpus(study.corpus_id);
  const cut = study.ranking.length > DRAWN_ARMS + 1 ? ` The best ${DRAWN_ARMS} are drawn.` : "";
  const intervals = `Over all budgets, best first. Each ${format.level(study.parameters.confidence)} interval stands alone, so the best of many looks better than it is.`;
  return [
    heading(`Study of “${study.parameters.label_field}”`, {
      crumbs: trail(corpus, "studies"),
      note: `Run on ${format.date(study.created_at)}.`,
    }),
    study.skipped.map(({ name, reason }) =>
      notice("caution", `${nameOf(name)} was left out. ${labelled(reason)}`),
    ),
    split(
      [
        card(null, null, h("p.statement", labelled(study.statement))),
        card(
          "AUC by budget",
          `How well a model ranks unseen documents: 0.5 is chance and 1 is perfect.${cut}`,
          aucChart(study),
        ),
        card("Ranking", intervals, rankingTable(study)),
        overlapCard(study),
      ],
      [card("Design", null, design(study)), card("Downloads", null, downloadForm(study))],
    ),
  ];
}
