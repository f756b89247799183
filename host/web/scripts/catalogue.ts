// Derives the list of policies and their examples from the exported modules' metadata sections.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { examples, initSync } from "../generated/core.js";
import type { Policy } from "../js/types.js";
import type { Entry, Example } from "../playground/session.js";
import { GENERATED } from "./paths.js";

interface Metadata {
  annotations: Record<string, string>;
  tidegate: Omit<Policy, "name">;
}

initSync({ module: readFileSync(join(GENERATED, "core_bg.wasm")) });

const found = readdirSync(join(GENERATED, "modules"))
  .sort()
  .map((file) => {
    const module = new WebAssembly.Module(readFileSync(join(GENERATED, "modules", file)));
    const [section] = WebAssembly.Module.customSections(module, "io.kubewarden.metadata");
    const { annotations, ...metadata }: Metadata = JSON.parse(new TextDecoder().decode(section));
    return { name: basename(file, ".wasm"), metadata, readme: annotations["io.kubewarden.policy.usage"] ?? "" };
  });

// Bundlers find a file only through a `new URL` with a literal path.
const url = (path: string) => `new URL("./${path}.wasm", import.meta.url)`;
writeFileSync(
  join(GENERATED, "catalogue.ts"),
  `import type { Policy } from "../js/types.js";

export const coreUrl = ${url("core")};
export const moduleUrls: Record<string, URL> = {
${found.map(({ name }) => `  "${name}": ${url(`modules/${name}`)},`).join("\n")}
};
export const metadata: Record<string, { tidegate: Omit<Policy, "name"> }> = JSON.parse(${JSON.stringify(
    JSON.stringify(Object.fromEntries(found.map(({ name, metadata }) => [name, metadata]))),
  )});
`,
);

const entries = found.map(
  ({ name, metadata, readme }): Entry => ({ name, ...metadata.tidegate, examples: examplesOf(name, readme) }),
);
writeFileSync(join(GENERATED, "policies.json"), JSON.stringify(entries));

/** A README's last document is the subject, and the others are the cluster. */
function examplesOf(policy: string, readme: string): Example[] {
  type Parsed = Omit<Example, "session"> & { manifests: string; settings: string | null };
  return (JSON.parse(examples(readme)) as Parsed[]).map(({ outcome, title, manifests, settings }) => {
    const documents = manifests.split(/^---\r?\n/m);
    const session = {
      manifests: documents.pop() ?? "",
      context: documents.join("---\n"),
      settings: settings ? `${policy}:\n${settings.replace(/^(?=.)/gm, "  ")}` : "",
      only: policy,
    };
    return { outcome, title, session };
  });
}
