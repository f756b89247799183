import { read } from "#read";
import { coreUrl, metadata, moduleUrls } from "../generated/catalogue.js";
import initialise, { Catalogue } from "../generated/core.js";
import { Program } from "./program.js";

/** Starts the pipeline. */
export const loadCatalogue = once(async () => {
  await initialise({ module_or_path: await read(coreUrl) });
  return new Catalogue(JSON.stringify(metadata));
});

const loaders = new Map(
  Object.entries(moduleUrls).map(([name, url]) => [
    name,
    once(async () => {
      const [catalogue, module] = await Promise.all([loadCatalogue(), read(url).then(WebAssembly.compile)]);
      catalogue.provide(name, new Program(module));
    }),
  ]),
);

/** Fetches and compiles a policy's module. An unknown name is for the pipeline to refuse. */
export async function loadModule(name: string): Promise<void> {
  await loaders.get(name)?.();
}

/** Keeps a result but not a failure, so that the next call tries a download again. */
function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}
