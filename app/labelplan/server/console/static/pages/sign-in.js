import { Problem, signIn } from "../ui/api.js";
import { notice } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import { refresh } from "../ui/navigation.js";

async function action({ key }) {
  if (!/^[ -~]+$/.test(key)) throw new Problem({ detail: "That is not an API key. Paste the key alone." });
  await signIn(key);
  refresh();
}

export default function signInPage(reason) {
  const hint =
    "Your administrator has one. When the service first starts, it says where it saved its first key.";
  const key = field.text("key", "API key", { type: "password", hint });
  key.control.autofocus = true;
  return h(
    "div.stack.door",
    h("div.brand", h("img", { src: "console/icon.svg", alt: "", width: 32, height: 32 }), "labelplan"),
    h("p.muted", "Plan a document review, and prove what it found."),
    h(
      "section.card",
      h("h1", "Sign in"),
      reason && notice("caution", reason),
      form({ fields: [key], submit: "Sign in", writes: false, action }),
    ),
  );
}
