import type { Policy } from "../js/types.js";

/** The editors. Their names are also the files that findings and errors name. */
export const PANES = ["manifests", "context", "settings"] as const;
export type Pane = (typeof PANES)[number];

/** All that a verdict follows from, and so all that a link or an example holds. */
export interface Session extends Record<Pane, string> {
  /** The one policy to run, or empty for all. */
  only: string;
}

export const EMPTY: Session = { manifests: "", context: "", settings: "", only: "" };

/** How many characters the panes may hold between them. */
export const MAX_SIZE = 16_000_000;

export function size(session: Session): number {
  return PANES.reduce((sum, pane) => sum + session[pane].length, 0);
}

export interface Example {
  outcome: "admitted" | "changed" | "denied";
  title: string;
  session: Session;
}

/** A policy in `policies.json`. */
export interface Entry extends Policy {
  examples: Example[];
}
