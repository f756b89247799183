// The WebAssembly API, as `src/sandbox.rs` needs it. What an import does is decided there.

/** Performs an import. It gives no result if the instance must not go on. */
type Perform = (module: string, name: string, given: Uint32Array) => number | undefined;

/** A compiled policy module. */
export class Program {
  readonly #imports: WebAssembly.ModuleImportDescriptor[];

  constructor(private readonly module: WebAssembly.Module) {
    this.#imports = WebAssembly.Module.imports(module);
  }

  instantiate(): Instance {
    return new Instance(this.module, this.#imports);
  }
}

class Instance {
  readonly #exports: WebAssembly.Exports;
  #perform: Perform | undefined;

  constructor(compiled: WebAssembly.Module, wanted: WebAssembly.ModuleImportDescriptor[]) {
    const imports: WebAssembly.Imports = {};
    for (const { module, name } of wanted) {
      imports[module] ??= {};
      imports[module][name] = (...given: (number | bigint)[]) => {
        // WASI's 64-bit arguments are precisions and file offsets, which nothing reads.
        const result = this.#perform?.(module, name, new Uint32Array(given.map(Number)));
        if (result === undefined) throw new Error(`${name} ended the instance`);
        return result;
      };
    }
    this.#exports = new WebAssembly.Instance(compiled, imports).exports;
  }

  has(name: string): boolean {
    return name in this.#exports;
  }

  call(name: string, given: Uint32Array, perform: Perform): number {
    this.#perform = perform;
    return (this.#exports[name] as (...given: number[]) => number | undefined)(...given) ?? 0;
  }

  read(address: number, length: number): Uint8Array | undefined {
    const { buffer } = this.#exports.memory as WebAssembly.Memory;
    return address + length <= buffer.byteLength ? new Uint8Array(buffer, address, length) : undefined;
  }

  write(address: number, bytes: Uint8Array): boolean {
    const target = this.read(address, bytes.length);
    target?.set(bytes);
    return target !== undefined;
  }
}
