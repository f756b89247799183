// Bundles the package and the playground, and puts the WebAssembly files beside each.

import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { GENERATED, PACKAGE, ROOT, SITE, WEB } from "./paths.js";

await bundle(PACKAGE, { entryPoints: { node: "js/index.ts" }, platform: "node" });
await bundle(PACKAGE, { entryPoints: { browser: "js/index.ts" } });
await bundle(SITE, {
  entryPoints: ["main.ts", "worker.ts", "style.css", "index.html", "icon.svg"].map((file) => `playground/${file}`),
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file", ".yaml": "text" },
  minify: true,
});
cpSync(join(GENERATED, "policies.json"), join(SITE, "policies.json"));

for (const folder of [PACKAGE, SITE]) {
  cpSync(join(GENERATED, "core_bg.wasm"), join(folder, "core.wasm"));
  cpSync(join(GENERATED, "modules"), join(folder, "modules"), { recursive: true });
}

async function bundle(outdir: string, options: BuildOptions): Promise<void> {
  const common = { absWorkingDir: WEB, bundle: true, format: "esm", target: "es2022", metafile: true } as const;
  const { metafile } = await build({ ...options, ...common, outdir });

  const packages = Object.keys(metafile.inputs).flatMap(
    (input) => /(?<=^node_modules\/)(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
  );
  const licences = [...new Set(packages)]
    .sort()
    .map((name) => `${name}\n\n${licence(join(WEB, "node_modules", name))}`);
  writeFileSync(join(outdir, "licences.txt"), [`tidegate\n\n${licence(ROOT)}`, ...licences].join("\n\n"));
}

function licence(folder: string): string {
  const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  return files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
}
