import { loadExample } from "../parts/example.js";
import { restoreForm } from "../parts/upkeep.js";
import { list, post } from "../ui/api.js";
import { card, empty, heading, link, split, table } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { go } from "../ui/navigation.js";

async function create({ name }) {
  go(`/corpora/${(await post("/v1/corpora", { name })).id}`);
}

async function openExample(_, status) {
  go(`/corpora/${(await loadExample(status)).id}`);
}

export default async function corpora() {
  const items = await list("/v1/corpora");
  const listing = table(
    items,
    ["Name", (corpus) => link(`/corpora/${corpus.id}`, corpus.name)],
    ["Documents", (corpus) => format.count(corpus.document_count), "number"],
    ["Created", (corpus) => format.date(corpus.created_at), "number optional muted"],
  );
  const none = empty(
    "No corpora yet",
    "Create one and upload an export from your review platform, or start with the example.",
  );
  const name = field.text("name", "Name", { placeholder: "The matter, or the collection" });
  return [
    heading("Corpora", { note: "A corpus is the set of documents collected for one matter." }),
    split(items.length ? card(null, null, listing) : none, [
      card("New corpus", null, form({ fields: [name], submit: "Create the corpus", action: create })),
      card(
        "Try it first",
        "The example is 600 invented emails. An answer key stands in for reviewers, so every page can be tried.",
        form({ submit: "Load the example corpus", tone: "plain", action: openExample }),
      ),
      h("details.afterword", h("summary", "Restore an archive"), restoreForm()),
    ]),
  ];
}
