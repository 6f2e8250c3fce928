// The console's name for each of the API's, where it is not the same words with spaces.

import * as format from "./format.js";

const NAMES = new Map(
  Object.entries({
    kmeans: "k-means",
    d_optimal: "D-optimal",
    farthest_cosine: "Farthest, cosine",
    farthest_kl: "Farthest, KL",
    farthest_ks: "Farthest, KS",
    lsa: "LSA",
    minilm: "MiniLM",
    pca: "PCA",
    nmf: "NMF",
    tsne: "t-SNE",
    umap: "UMAP",
    bert: "BERT",
    roberta: "RoBERTa",
    distilbert: "DistilBERT",
    glove: "GloVe",
    use: "USE",
    allow_text_ids: "Accept IDs that read like sentences",
    blank_clears: "A blank cell erases the value",
    blank_is_negative: "A blank means not relevant",
    expected_recall: "Recall you expect",
    expected_precision: "Precision you expect",
    extends: "Enlarge the sample",
    id_column: "Document ID",
    power: "Chance of passing",
    prevalence: "Richness",
    replace: "Replace documents that have the same ID",
    skip_bad_rows: "Leave out bad rows and import the rest",
    target: "Recall target",
    target_precision: "Precision target",
    target_recall: "Recall target",
    text_columns: "Text",
    text_is_path: "The text column holds paths",
    texts: "ZIP of text files",
    update: "Update the documents that are already here",
  }),
);

export const nameOf = (name) => name && (NAMES.get(name) ?? format.sentence(name));
