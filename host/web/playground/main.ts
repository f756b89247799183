import { Checker } from "./checker.js";
import { byId, notify } from "./dom.js";
import { defaultSettings, pickExample } from "./library.js";
import { fromFragment, holdsSession, toFragment } from "./link.js";
import opening from "./opening.yaml";
import { Panes } from "./panes.js";
import { EMPTY, PANES, type Session } from "./session.js";
import { showVerdicts } from "./verdicts.js";

/** How long typing must pause before a check, in milliseconds. */
const PAUSE = 120;

let only = "";
let pause: ReturnType<typeof setTimeout> | undefined;

const panes = new Panes(edited);
const checker = new Checker((answer) => {
  // After another edit its lines are no longer those of the text.
  if (pause !== undefined) return;
  panes.mark(answer);
  showVerdicts(answer, (...place) => panes.goTo(...place));
  byId("verdicts").ariaBusy = "false";
});

function current(): Session {
  const { manifests, context, settings } = panes.editors;
  return { manifests: manifests.text, context: context.text, settings: settings.text, only };
}

function edited(): void {
  // The address must not pass for a link to what is now on the page.
  if (location.hash) setFragment("");
  byId("verdicts").ariaBusy = "true";
  clearTimeout(pause);
  pause = setTimeout(check, PAUSE);
}

function check(): void {
  clearTimeout(pause);
  pause = undefined;
  const session = current();
  byId("defaults").hidden = /\S/.test(session.settings);
  checker.submit(session);
}

function open(session: Session): void {
  for (const pane of PANES) panes.editors[pane].text = session[pane];
  panes.open("manifests");
  narrowTo(session.only);
}

function narrowTo(policy: string): void {
  only = policy;
  byId("only").hidden = !policy;
  byId("only-name").textContent = policy;
  edited();
  check();
}

function setFragment(fragment: string): void {
  history.replaceState(null, "", location.pathname + location.search + fragment);
}

async function openLink(): Promise<void> {
  const fragment = location.hash;
  try {
    open(await fromFragment(fragment));
    setFragment(fragment);
  } catch {
    notify("This link cannot be read. It may have been cut short.");
    check();
  }
}

async function share(): Promise<void> {
  setFragment(await toFragment(current()));
  try {
    await navigator.clipboard.writeText(location.href);
    notify("Link copied. Whoever has it can read all three panes.");
  } catch {
    notify("The link is in the address bar. Whoever has it can read all three panes.");
  }
}

function onClick(id: string, action: () => Promise<void> | void): void {
  byId(id).onclick = () => action()?.catch((error: Error) => notify(error.message));
}

onClick("pick", () => pickExample(open));
onClick("share", share);
onClick("run-all", () => {
  narrowTo("");
  byId("verdicts").focus();
});
onClick("defaults", async () => {
  panes.editors.settings.text = await defaultSettings();
  panes.goTo("settings", 1, 1);
});
addEventListener("hashchange", () => holdsSession(location.hash) && openLink());

if (holdsSession(location.hash)) await openLink();
else open({ ...EMPTY, manifests: opening });
