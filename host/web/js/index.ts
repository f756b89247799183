import { JSONParse } from "json-with-bigint";
import { metadata } from "../generated/catalogue.js";
import * as core from "../generated/core.js";
import { nowAndSeed, toSources, toText } from "./arguments.js";
import { explained } from "./error.js";
import { loadCatalogue, loadModule } from "./load.js";
import type { AdmissionReview, CheckOptions, Policy, Report, ReviewOptions, Sources } from "./types.js";

export { InputError } from "./error.js";
export type * from "./types.js";

/** Every policy, by name. */
export const policies: readonly Policy[] = Object.entries(metadata).map(([name, { tidegate }]) => ({
  name,
  ...tidegate,
}));

/**
 * Gives the verdict that a cluster would give on manifests and AdmissionReviews.
 *
 * A document that cannot be read is among the report's `errors`, and the others are still checked.
 * @throws {InputError} if an option names no policy, or a policy refuses its settings.
 */
export async function check(manifests: Sources, options: CheckOptions = {}): Promise<Report> {
  return JSONParse(await checkJson(manifests, options));
}

/** {@link check}, with the report as JSON text. */
export async function checkJson(manifests: Sources, options: CheckOptions = {}): Promise<string> {
  const { context = [], namespace = "default", policies, settings, diff = false, strict = false } = options;
  const [now, seed] = nowAndSeed(options);
  if (policies !== undefined && !Array.isArray(policies)) {
    throw new TypeError("policies must be an array of names");
  }
  const inputs = [toSources("manifests", manifests), toSources("context", context)] as const;
  const catalogue = await loadCatalogue();
  const parsed = explained(
    () => new core.Check(catalogue, ...inputs, String(namespace), policies?.map(String), toText(settings)),
  );
  try {
    await Promise.all(parsed.needs().map(loadModule));
  } catch (error) {
    parsed.free();
    throw error;
  }
  return explained(() => parsed.run(now, seed, diff, strict));
}

/**
 * Answers an AdmissionReview, or its bare request, as one policy's webhook would.
 *
 * Pass text that you have as text: `JSON.parse` rounds large integers.
 * @throws {InputError} if the request, the context, the policy's name or its settings are wrong.
 */
export async function review(admissionReview: string | object, options: ReviewOptions): Promise<AdmissionReview> {
  if (typeof options?.policy !== "string") {
    throw new TypeError("review needs the option policy, with the name of the policy that answers");
  }
  const { policy, settings, context } = options;
  const [now, seed] = nowAndSeed(options);
  const cluster = context === undefined ? undefined : toSources("context", context);
  const texts = [toText(admissionReview), toText(settings)] as const;
  const [catalogue] = await Promise.all([loadCatalogue(), loadModule(policy)]);
  return JSON.parse(explained(() => core.review(catalogue, policy, ...texts, cluster, now, seed)));
}
