// Draws an answer: the counts, and a card for each error and each object.

import type { Change, Finding, Problem, Summary } from "../js/types.js";
import { byId, count, element } from "./dom.js";
import type { Pane } from "./session.js";
import type { Answer, Shown } from "./worker.js";

export type GoTo = (pane: Pane, line: number, column: number) => void;

const MAX_DIFF_LINES = 200;
/** With more objects than this, diffs start folded and are drawn when they are opened. */
const MAX_UNFOLDED = 10;
const MAX_TEXT = 2000;
const LABELS = { admitted: "Admitted", changed: "Changed", denied: "Denied", undecided: "Undecided", error: "Error" };

export function badge(outcome: keyof typeof LABELS, text = LABELS[outcome]): HTMLElement {
  return element("span", { className: `badge ${outcome}` }, text);
}

export function showVerdicts(answer: Answer, goTo: GoTo): void {
  const { results, errors, errorCount, summary } = answer;
  byId("counts").replaceChildren(...counts(errorCount, summary));
  byId("cards").replaceChildren(
    ...errors.map((problem) => errorCard(problem, goTo)),
    ...results.map((result) => objectCard(result, results.length <= MAX_UNFOLDED, goTo)),
    ...notes(answer).map((note) => element("p", { className: "note" }, note)),
  );
  byId("empty").hidden = results.length + errors.length > 0;
}

function counts(errorCount: number, summary: Summary | undefined): HTMLElement[] {
  const { denied = 0, undecided = 0, changed = 0, admitted = 0 } = summary ?? {};
  const amounts = { denied, undecided, changed, admitted: admitted - changed };
  const badges = (["denied", "undecided", "changed", "admitted"] as const)
    .filter((outcome) => amounts[outcome] > 0)
    .map((outcome) => badge(outcome, `${amounts[outcome].toLocaleString("en")} ${outcome}`));
  return errorCount ? [badge("error", count(errorCount, "error")), ...badges] : badges;
}

function notes({ results, errors, errorCount, summary }: Answer): string[] {
  if (!summary) return [];
  const [objects, gates] = [summary.admitted + summary.denied + summary.undecided, summary.assumedGates];
  return [
    objects > results.length && `Showing ${results.length} of ${count(objects, "object")}, denied ones before others.`,
    errorCount > errors.length && `Showing ${errors.length} of ${count(errorCount, "error")}.`,
    gates.length > 0 && `Feature gates assumed on, which upstream ships off: ${gates.join(", ")}.`,
    ...summary.notes.map((note) => `Note: ${note}.`),
  ].filter((note) => note !== false);
}

function errorCard({ file, line, column = 1, message }: Problem, goTo: GoTo): HTMLElement {
  return element(
    "article",
    { className: "card error" },
    element(
      "header",
      {},
      badge("error"),
      element("h3", {}, file ? `A problem in the ${file}` : "The check did not finish"),
      line !== undefined && lineLink(line, () => goTo(file as Pane, line, column)),
    ),
    element("p", { className: "message" }, clip(message)),
  );
}

function objectCard(result: Shown, isUnfolded: boolean, goTo: GoTo): HTMLElement {
  const { kind, namespace, name, operation, verdict, findings, findingCount, changes, policies } = result;
  const outcome = verdict === "admitted" && changes.length ? "changed" : verdict;
  const go = (line: number, column: number) => goTo(result.file as Pane, line, column);
  const left = findingCount - findings.length;
  return element(
    "article",
    { className: `card ${outcome}` },
    element(
      "header",
      {},
      badge(outcome),
      element(
        "h3",
        {},
        `${clip(kind)} `,
        element("span", { className: "name" }, clip(namespace ? `${namespace}/${name}` : name)),
        ...(operation === "CREATE" ? [] : [" ", element("span", { className: "operation" }, operation)]),
      ),
      lineLink(result.line, () => go(result.line, 1)),
    ),
    ...findings.map((finding) => findingRow(finding, () => go(finding.line, finding.column))),
    left > 0 && element("p", { className: "asked" }, `And ${count(left, "more finding")}.`),
    ...changes.map((change) => changeRow(change, isUnfolded && verdict === "admitted")),
    outcome === "admitted" &&
      element(
        "p",
        { className: "asked" },
        policies.length ? `Passed ${[...new Set(policies)].join(", ")}.` : "No policy applies to it.",
      ),
  );
}

function findingRow({ severity, policy, path, message, line }: Finding, go: () => void): HTMLElement {
  return element(
    "div",
    { className: `finding severity-${severity}` },
    element(
      "div",
      {},
      path && element("code", {}, clip(path)),
      element("p", {}, severity === "warning" && "Warning: ", clip(message)),
      element("span", { className: "policy" }, policy),
    ),
    lineLink(line, go),
  );
}

function changeRow({ policy, diff = "" }: Change, open: boolean): HTMLElement {
  const lines = diff.trimEnd().split("\n").slice(1);
  const amount = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  const [added, removed] = [amount("+"), amount("-")];
  const view = element("div", { className: "diff" });
  const draw = () => view.replaceChildren(...diffLines(lines));
  if (open) draw();
  return element(
    "details",
    { open, ontoggle: () => view.hasChildNodes() || draw() },
    element(
      "summary",
      {},
      element("span", {}, "Changed by ", element("span", { className: "policy" }, policy)),
      added > 0 && element("span", { className: "added" }, `+${added}`),
      removed > 0 && element("span", { className: "removed" }, `−${removed}`),
    ),
    view,
  );
}

function diffLines(lines: string[]): HTMLElement[] {
  const drawn = lines.slice(0, MAX_DIFF_LINES).map(diffLine);
  const left = lines.length - drawn.length;
  return left ? [...drawn, element("div", {}, `… ${count(left, "more line")}`)] : drawn;
}

function diffLine(line: string): HTMLElement {
  if (line.startsWith("@@")) return element("hr", {});
  const [sign, text] = [line.charAt(0), line.slice(1)];
  const drawn = element(sign === "+" ? "ins" : sign === "-" ? "del" : "div", {}, clip(`${sign} ${text}`));
  // A line that wraps must not look like the next key.
  drawn.style.setProperty("--hang", `min(${text.length - text.trimStart().length + 4}ch, 40vw)`);
  return drawn;
}

function lineLink(line: number, onclick: () => void): HTMLElement {
  return element("button", { type: "button", className: "line", onclick }, `line ${line}`);
}

function clip(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}…` : text;
}
