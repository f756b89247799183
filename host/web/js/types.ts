/** YAML or JSON, with the name that findings and errors give as their `file`. */
export interface Source {
  name: string;
  text: string;
}

/** One text, or several named ones. Each may hold many documents. */
export type Sources = string | readonly Source[];

/** A JSON value. An integer that a number would round is a bigint. */
export type Json = null | boolean | number | bigint | string | Json[] | { [key: string]: Json };

/** One policy's settings, as its README describes them. */
export type Settings = Record<string, unknown>;

/** The world as policies see it. */
export interface Environment {
  /** The CRDs and objects that exist in the cluster. */
  context?: Sources | undefined;
  /** The time. By default it is the present. */
  now?: Date | undefined;
  /** What generated IDs, names and draws follow from: 0 to 2⁶⁴ − 1. By default it is random. */
  seed?: number | bigint | undefined;
}

export interface CheckOptions extends Environment {
  /** The namespace of objects that name none. By default it is `default`. */
  namespace?: string | undefined;
  /** The names of the policies to run. By default all run. */
  policies?: readonly string[] | undefined;
  /** Settings by policy name, or the same as YAML or JSON. */
  settings?: Record<string, Settings> | string | undefined;
  /** Whether each change comes with a diff. */
  diff?: boolean | undefined;
  /** Whether an unknown field denies its object, as under kubectl's default validation. */
  strict?: boolean | undefined;
}

export interface ReviewOptions extends Environment {
  /** The name of the policy that answers. */
  policy: string;
  /** Its settings, or the same as YAML or JSON. */
  settings?: Settings | string | undefined;
}

/** What `tidegate check -o json` prints. */
export interface Report {
  /** One for each object, in the order of the input. */
  results: Result[];
  /** The documents that could not be read. */
  errors: Problem[];
  summary: Summary;
}

export interface Result {
  file: string;
  /** The line on which the object starts. */
  line: number;
  kind: string;
  namespace: string | null;
  name: string;
  operation: "CREATE" | "UPDATE" | "DELETE" | "CONNECT";
  /** It is undecided if it hangs on something that was not given, or a policy failed. */
  verdict: "admitted" | "denied" | "undecided";
  findings: Finding[];
  /** What policies changed, as a JSON Patch for the manifest. Empty unless it is admitted. */
  patch: PatchOperation[];
  /** The policies that were asked, in their order. */
  policies: string[];
  changes: Change[];
}

/** A stretch of text. Lines and columns count from 1, columns in code points. */
export interface Location {
  line: number;
  column: number;
  endLine: number;
  /** The column after its last character. */
  endColumn: number;
}

export interface Finding extends Location {
  severity: "error" | "undecided" | "warning";
  /** The policy, or `api-server`. */
  policy: string;
  /** The field, which is empty for the object as a whole. */
  path: string;
  message: string;
  /** The object that would have to be given for a verdict. */
  missing?: string;
}

export type PatchOperation = { op: "add" | "replace"; path: string; value: Json } | { op: "remove"; path: string };

export interface Change {
  policy: string;
  /** With the option `diff`: the hunks of a unified diff, with Secrets' data masked. */
  diff?: string;
}

/** Why some input cannot be used. */
export interface Problem extends Partial<Location> {
  /** A source's name, or an option's. */
  file: string;
  message: string;
}

export interface Summary {
  admitted: number;
  denied: number;
  undecided: number;
  /** How many of the admitted objects a policy changed. */
  changed: number;
  /** To how many of the admitted objects no policy applied, by kind. */
  withoutPolicy: Record<string, number>;
  /** Only the command line, which reads folders, skips files. */
  skippedFiles: number;
  /** The gates that were taken to be on, although upstream ships them off. */
  assumedGates: string[];
  /** What the given CRDs ask for that could not be checked. */
  notes: string[];
}

/** What a webhook sends back to the API server. */
export interface AdmissionReview {
  apiVersion: "admission.k8s.io/v1";
  kind: "AdmissionReview";
  response: {
    uid: string;
    allowed: boolean;
    /** Its code is 500 if the policy could give no verdict. */
    status?: { message?: string; code?: number };
    patchType?: "JSONPatch";
    /** A JSON Patch, in Base64. */
    patch?: string;
    warnings?: string[];
    auditAnnotations?: Record<string, string>;
  };
}

/** What a policy declares about itself. */
export interface Policy {
  name: string;
  displayName: string;
  description: string;
  /** What it stands in for. */
  upstream: { project: string; release: string; webhooks: string[] };
  mutating: boolean;
  settings?: Record<string, Switch>;
  /** The keys of its `featureGates` setting. */
  featureGates?: Record<string, Switch>;
}

export interface Switch {
  default: boolean;
  description: string;
}
