// What the policies' READMEs and declarations offer. It is downloaded when it is first asked for.

import type { Switch } from "../js/types.js";
import { byId, element } from "./dom.js";
import type { Entry, Example, Session } from "./session.js";
import { badge } from "./verdicts.js";

let entries: Entry[] | undefined;

async function library(): Promise<Entry[]> {
  try {
    entries ??= (await (await fetch("policies.json")).json()) as Entry[];
    return entries;
  } catch (cause) {
    throw new Error("The list of policies could not be downloaded.", { cause });
  }
}

/** Opens the dialog with every policy's examples. */
export async function pickExample(onPick: (session: Session) => void): Promise<void> {
  const [all, dialog, search] = [
    await library(),
    byId<HTMLDialogElement>("examples"),
    byId<HTMLInputElement>("search"),
  ];
  const choice = ({ outcome, title, session }: Example) => {
    const onclick = () => {
      dialog.close();
      onPick(session);
    };
    return element(
      "button",
      { type: "button", onclick },
      badge(outcome),
      " ",
      element("span", {}, title.replaceAll("`", "")),
    );
  };
  const section = ({ name, description, upstream, examples }: Entry) =>
    element(
      "section",
      {},
      element(
        "header",
        {},
        element("h3", {}, name),
        " ",
        element("span", {}, `${upstream.project} ${upstream.release}`),
      ),
      element("p", {}, description),
      ...examples.map(choice),
    );
  const sections = all.map(section);
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = sections.filter((it) => words.every((word) => it.textContent.toLowerCase().includes(word)));
    byId("example-list").replaceChildren(
      ...(found.length ? found : [element("p", { className: "note" }, "No policy matches.")]),
    );
  };
  search.oninput = filter;
  byId("close").onclick = () => dialog.close();
  filter();
  dialog.showModal();
  search.select();
}

/** Every setting and feature gate at its default, as YAML. */
export async function defaultSettings(): Promise<string> {
  const lines = (switches: Record<string, Switch>, indent: string) =>
    Object.entries(switches).flatMap(([key, it]) => [`${indent}# ${it.description}`, `${indent}${key}: ${it.default}`]);
  const block = ({ name, settings = {}, featureGates }: Entry) =>
    [
      `${name}:`,
      ...lines(settings, "  "),
      ...(featureGates ? ["  featureGates:", ...lines(featureGates, "    ")] : []),
      "",
    ].join("\n");
  return (await library())
    .filter(({ settings, featureGates }) => settings || featureGates)
    .map(block)
    .join("\n");
}
