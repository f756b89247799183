// Checks sessions, away from the thread that takes the typing.

import { check, InputError, type Problem, type Result, type Summary } from "../js/index.js";
import type { Session } from "./session.js";

/** How many objects, errors and findings of one object the page gets. More would freeze it. */
const MAX_SHOWN = 100;
const MAX_FINDINGS = 20;

export interface Shown extends Omit<Result, "patch"> {
  findingCount: number;
}

export interface Answer {
  results: Shown[];
  errors: Problem[];
  errorCount: number;
  /** It is absent if the check could not be made. */
  summary?: Summary;
}

// The same throughout, so that generated IDs and times do not flicker with every key.
const [now, seed] = [new Date(), Date.now()];

addEventListener("message", ({ data }: MessageEvent<Session>) => answer(data).then(postMessage, reportError));

async function answer({ manifests, context, settings, only }: Session): Promise<Answer> {
  try {
    const policies = only ? [only] : undefined;
    const { results, errors, summary } = await check(manifests, { context, settings, policies, now, seed, diff: true });
    return {
      results: mostTelling(results).map(trim),
      errors: errors.slice(0, MAX_SHOWN),
      errorCount: errors.length,
      summary,
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { results: [], errors: [error.problem], errorCount: 1 };
  }
}

/** In the order of the text, but a denial is never left out in favour of an admission. */
function mostTelling(results: Result[]): Result[] {
  const rank = ({ verdict, findings, changes }: Result) =>
    [verdict === "denied", verdict === "undecided", findings.length > 0, changes.length > 0, true].indexOf(true);
  const kept = new Set(results.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_SHOWN));
  return results.filter((result) => kept.has(result));
}

function trim({ patch: _, findings, ...result }: Result): Shown {
  return { ...result, findings: findings.slice(0, MAX_FINDINGS), findingCount: findings.length };
}
