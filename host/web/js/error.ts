import type { Problem } from "./types.js";

/** Input with which a call cannot go on. */
export class InputError extends Error {
  override name = "InputError";

  constructor(readonly problem: Problem) {
    const { file, line, column, message } = problem;
    super(`${file}${line ? `:${line}:${column}` : ""}: ${message}`);
  }
}

/** Calls into the pipeline, which throws a problem as JSON text. */
export function explained<T>(call: () => T): T {
  try {
    return call();
  } catch (thrown) {
    throw typeof thrown === "string" ? new InputError(JSON.parse(thrown)) : thrown;
  }
}
