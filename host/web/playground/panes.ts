import type { Finding, Location, Problem } from "../js/types.js";
import { byId } from "./dom.js";
import { Editor, type Mark } from "./editor.js";
import { PANES, type Pane } from "./session.js";
import type { Answer } from "./worker.js";

/** The editors, and the tabs that choose between them. */
export class Panes {
  readonly editors: Record<Pane, Editor>;

  constructor(onChange: () => void) {
    const editor = (pane: Pane) => new Editor(byId(`${pane}-editor`), onChange);
    this.editors = { manifests: editor("manifests"), context: editor("context"), settings: editor("settings") };

    for (const [position, pane] of PANES.entries()) {
      tab(pane).onclick = () => this.open(pane);
      tab(pane).onkeydown = ({ key }) => {
        const wanted = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: -1 }[key];
        const next = wanted === undefined ? undefined : PANES.at(wanted % PANES.length);
        if (!next) return;
        this.open(next);
        tab(next).focus();
      };
    }
  }

  open(wanted: Pane): void {
    for (const pane of PANES) {
      tab(pane).ariaSelected = String(pane === wanted);
      tab(pane).tabIndex = pane === wanted ? 0 : -1;
      byId(`${pane}-pane`).hidden = pane !== wanted;
    }
  }

  goTo(pane: Pane, line: number, column: number): void {
    this.open(pane);
    this.editors[pane].goTo(line, column);
  }

  /** Marks findings and errors on their lines, and on each tab whether its pane is in use or broken. */
  mark({ results, errors }: Answer): void {
    for (const pane of PANES) {
      const findings = results.filter(({ file }) => file === pane).flatMap(({ findings }) => findings);
      const problems = errors.filter(({ file }) => file === pane);
      const located = problems.filter((problem): problem is Problem & Location => problem.line !== undefined);
      const marks = located.map((problem): Mark => ({ ...problem, severity: "error" }));
      this.editors[pane].mark([...marks, ...findings.map(markOf)]);

      const isUsed = pane !== "manifests" && /\S/.test(this.editors[pane].text);
      tab(pane).dataset.state = problems.length ? "broken" : isUsed ? "used" : "";
    }
  }
}

function tab(pane: Pane): HTMLElement {
  return byId(`${pane}-tab`);
}

function markOf({ severity, path, message, policy, ...location }: Finding): Mark {
  return {
    ...location,
    severity: severity === "error" ? "error" : "warning",
    message: path ? `${path}: ${message}` : message,
    source: policy,
  };
}
