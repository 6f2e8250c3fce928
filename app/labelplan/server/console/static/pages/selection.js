import { lineChart } from "../charts/lines.js";
import { corpusMap } from "../charts/map.js";
import { documentButton, openDocument } from "../parts/documents.js";
import { idsButton } from "../parts/downloads.js";
import { getCorpus, trail } from "../parts/frames.js";
import { categories, getProfile, limitsOf } from "../parts/values.js";
import { get, withQuery } from "../ui/api.js";
import { capped, card, facts, figures, heading, notice, split, table } from "../ui/blocks.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";
import { nameOf } from "../ui/names.js";

const LISTED_PICKS = 100;

/** A choice of field, and below it what `draw(name)` makes of the choice. */
async function byField(label, choices, draw) {
  const [choice, place] = [field.choice("field", label, choices), h("div.stack")];
  async function update() {
    const name = choice.read();
    const drawn = await draw(name);
    if (name === choice.read()) fill(place, drawn);
  }
  choice.control.addEventListener("change", update);
  choice.node.classList.add("inline");
  await update();
  return [choices.length > 1 && choice.node, place];
}

async function mapCard(selection, choices) {
  const open = (id) => openDocument(selection.corpus_id, id);
  const draw = async (name) =>
    corpusMap(await get(withQuery(selection.map_url, { field: name })), name, open);
  const body = await byField("Colour by", [["", "Nothing"], ...choices], draw);
  return card("Map of the corpus", "Similar documents lie close together. Choose one to read it.", body);
}

async function spreadCard(selection, choices) {
  async function draw(name) {
    const { values, distinct_values, values_without_pick } = await get(
      withQuery(`/v1/selections/${selection.id}/spread`, { field: name }),
    );
    const rows = table(
      values,
      [name, ({ value }) => value || "Blank"],
      ["Documents", (each) => format.count(each.documents), "number optional"],
      ["Picks", (each) => format.count(each.picks), "number"],
      ["Share of documents", (each) => format.percent(each.document_share), "number"],
      ["Share of picks", (each) => format.percent(each.pick_share), "number"],
    );
    return [
      capped(rows),
      values.length < distinct_values &&
        h("small", `The ${values.length} commonest of ${format.count(distinct_values)} values.`),
      values_without_pick > 0 &&
        h(
          "small",
          `Values without a pick: ${format.count(values_without_pick)} of ${format.count(distinct_values)}.`,
        ),
    ];
  }
  return card(
    "Spread of the picks",
    "How the picks compare with the documents they came from.",
    await byField("Field", choices, draw),
  );
}

function coverageCard({ coverage }) {
  const along = (key) => coverage.map((point) => ({ x: point.size, y: point[key] }));
  const chart = lineChart({
    x: { label: "Documents picked", format: format.count, whole: true, min: 0 },
    y: { label: "Coverage", format: format.percent },
    series: [
      { name: "This selection", tone: 0, points: along("selected") },
      { name: "Random picks", tone: "quiet", shape: "dashed", points: along("random") },
    ],
    height: "14rem",
  });
  return card(
    "Coverage",
    "How closely the average document resembles its nearest pick. Once the curve is flat, more picks add little.",
    chart,
  );
}

function picksCard({ corpus_id }, picks) {
  const rows = table(
    picks.slice(0, LISTED_PICKS),
    ["Order", (_, at) => String(at + 1), "brief muted"],
    ["Document", (pick) => documentButton(corpus_id, pick.id)],
    picks[0]?.stands_for !== undefined && ["Stands for", (pick) => format.count(pick.stands_for), "number"],
  );
  return card(
    "The picks",
    picks.length > LISTED_PICKS && `The first ${LISTED_PICKS}. The download has them all.`,
    capped(rows),
  );
}

function headline(selection, explanation) {
  const reached = explanation?.coverage.at(-1);
  return card(
    null,
    null,
    figures(
      ["Selected", format.count(selection.size), `of ${format.documents(selection.population_size)}`],
      reached && [
        "Coverage",
        format.percent(reached.selected),
        `${format.percent(reached.random)} with random picks`,
      ],
      explanation?.random_needs && [
        "Random picks needed",
        format.count(explanation.random_needs),
        "for the same coverage",
      ],
    ),
    explanation && h("p", explanation.statement),
  );
}

function record(selection) {
  const { population, already_labeled } = selection.parameters;
  const earlier = already_labeled?.length;
  return facts(
    ["Limited to", limitsOf(population).map((limit) => h("div", limit))],
    ["Adds to", earlier > 0 && `${format.plural(earlier, "earlier document")}, with no repeats`],
    ["Method", nameOf(selection.method)],
    ["Representation", nameOf(selection.representation)],
    ["Model", selection.model],
    ["Texts cut short", selection.share_cut > 0 && format.percent(selection.share_cut)],
    ["Seed", h("code", String(selection.seed))],
    ["Corpus version", String(selection.corpus_version)],
    ["Population hash", h("code", selection.population_hash)],
    ["Software", selection.software_version],
  );
}

export default async function selectionPage(id) {
  const selection = await get(`/v1/selections/${id}`);
  const [corpus, profile, explanation] = await Promise.all([
    getCorpus(selection.corpus_id),
    getProfile(selection.corpus_id),
    selection.explanation_url && get(selection.explanation_url),
  ]);
  const named = ({ name }) => [name, name];
  const choices = categories(profile).map(named);
  const [map, spread, picks] = await Promise.all([
    selection.map_url && mapCard(selection, choices),
    profile.fields.length > 0 &&
      spreadCard(selection, [...new Map([...choices, ...profile.fields.map(named)])]),
    explanation?.picks ?? get(selection.ids_url).then(({ ids }) => ids.map((each) => ({ id: each }))),
  ]);
  return [
    heading(`Selection of ${format.documents(selection.size)}`, {
      crumbs: trail(corpus, "selections"),
      note: `Made on ${format.date(selection.created_at)}. For training; an estimate needs a sample.`,
      actions: idsButton(selection.ids_url, id, { families: profile.families.count > 0 }),
    }),
    selection.stale &&
      notice(
        "caution",
        "The corpus has changed since this selection was made. A new one would take the change into account.",
      ),
    split(
      [headline(selection, explanation), map, explanation && coverageCard(explanation), spread],
      [picksCard(selection, picks), card("How it was made", null, record(selection))],
    ),
  ];
}
