//! One module: linked once, and instantiated for every call.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use tidegate_admission::{
    Fault, Sandbox,
    guest::{DIRECT_ENTRY, ENTRY, Exchange, Import, Interrupt, STARTERS},
};
use wasmtime::{
    Caller, Extern, ExternType, FuncType, Instance, InstancePre, Linker, Memory, ModuleExport,
    Store, Trap, UpdateDeadline, Val, ValType,
};

use crate::{Engine, limiter::Limiter};

pub struct WasmtimeSandbox {
    engine: Engine,
    wasm: Cow<'static, [u8]>,
    linked: OnceLock<Result<Linked, Fault>>,
}

impl WasmtimeSandbox {
    pub fn new(engine: Engine, wasm: Cow<'static, [u8]>) -> Self {
        Self { engine, wasm, linked: OnceLock::new() }
    }

    fn linked(&self) -> Result<&Linked, Fault> {
        let link = || {
            Linked::new(&self.engine, &self.wasm)
                .map_err(|error| error.downcast().unwrap_or_else(|error| unusable(&error)))
        };
        self.linked.get_or_init(link).as_ref().map_err(Fault::clone)
    }
}

impl Sandbox for WasmtimeSandbox {
    fn prepare(&self) -> Result<(), Fault> {
        self.linked().map(drop)
    }

    fn call(&self, mut exchange: Exchange, timeout: Duration) -> Result<Vec<u8>, Fault> {
        let linked = self.linked()?;
        let deadline = Instant::now() + timeout;
        exchange.set_deadline(deadline);

        let limiter = Limiter::new(Arc::clone(&self.engine.free_memory));
        let mut store =
            Store::new(&self.engine.wasmtime, State { exchange, limiter, memory: None });
        store.limiter(|state| &mut state.limiter);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |_| {
            if Instant::now() < deadline {
                Ok(UpdateDeadline::Continue(1))
            } else {
                Err(Fault::Timeout(timeout).into())
            }
        });
        let status = linked.run(&mut store).map_err(classify);
        store.into_data().exchange.finish(status)
    }
}

struct State {
    exchange: Exchange,
    limiter: Limiter,
    /// Known from the first import on.
    memory: Option<Memory>,
}

struct Linked {
    instance: InstancePre<State>,
    starters: Vec<ModuleExport>,
    entry: ModuleExport,
    direct_entry: Option<ModuleExport>,
}

impl Linked {
    fn new(engine: &Engine, wasm: &[u8]) -> wasmtime::Result<Self> {
        let module = engine.compile(wasm)?;
        let export = |name| {
            module.get_export_index(name).ok_or_else(|| {
                Fault::Unusable(format!("it does not export {name}, so it is not a waPC policy"))
            })
        };
        let (entry, memory) = (export(ENTRY)?, export("memory")?);

        let mut linker = Linker::new(&engine.wasmtime);
        linker.allow_shadowing(true);
        for wanted in module.imports() {
            let import = Import::resolve(wanted.module(), wanted.name())?;
            if let ExternType::Func(signature) = wanted.ty() {
                link(&mut linker, (wanted.module(), wanted.name()), signature, import, memory)?;
            }
        }
        let starters = STARTERS.iter().filter_map(|name| module.get_export_index(name)).collect();
        let direct_entry = module.get_export_index(DIRECT_ENTRY);
        Ok(Self { instance: linker.instantiate_pre(&module)?, starters, entry, direct_entry })
    }

    fn run(&self, store: &mut Store<State>) -> wasmtime::Result<u32> {
        let instance = self.instance.instantiate(&mut *store)?;
        let (starters, entry) = match &self.direct_entry {
            Some(entry) if store.data().exchange.is_direct() => (&[][..], entry),
            _ => (&self.starters[..], &self.entry),
        };
        for starter in starters {
            match function(instance, store, starter)?
                .typed::<(), ()>(&*store)?
                .call(&mut *store, ())
            {
                Err(error) if !matches!(error.downcast_ref(), Some(Interrupt::Exit(0))) => {
                    return Err(error);
                }
                _ => {}
            }
        }
        let arguments = store.data().exchange.arguments();
        function(instance, store, entry)?.typed(&*store)?.call(store, arguments)
    }
}

fn function(
    instance: Instance,
    store: &mut Store<State>,
    export: &ModuleExport,
) -> Result<wasmtime::Func, Fault> {
    let function = instance.get_module_export(store, export).and_then(Extern::into_func);
    function.ok_or_else(|| Fault::Unusable("one of its waPC exports is not a function".into()))
}

/// Provides an import. The signatures of every evaluation's calls are typed, which makes those quicker.
fn link(
    linker: &mut Linker<State>,
    (module, name): (&str, &str),
    signature: FuncType,
    import: Import,
    memory: ModuleExport,
) -> wasmtime::Result<()> {
    let perform = move |mut caller: Caller<'_, State>, given: &[u32]| -> wasmtime::Result<u32> {
        let arguments = std::array::from_fn(|position| given.get(position).copied().unwrap_or(0));
        let memory = (caller.data().memory)
            .or_else(|| caller.get_module_export(&memory)?.into_memory())
            .ok_or_else(|| Fault::Unusable("its export called memory is not one".into()))?;
        let (bytes, state) = memory.data_and_store_mut(&mut caller);
        state.memory = Some(memory);
        Ok(state.exchange.import(import, arguments, bytes)?)
    };
    let is_narrow =
        signature.params().chain(signature.results()).all(|it| matches!(it, ValType::I32));
    let shape = (is_narrow, signature.params().len(), signature.results().len());
    match shape {
        (true, 0, 1) => {
            linker.func_wrap(module, name, move |caller: Caller<'_, _>| perform(caller, &[]))
        }
        (true, 1, 0) => linker.func_wrap(module, name, move |caller: Caller<'_, _>, a| {
            perform(caller, &[a]).map(drop)
        }),
        (true, 2, 0) => linker.func_wrap(module, name, move |caller: Caller<'_, _>, a, b| {
            perform(caller, &[a, b]).map(drop)
        }),
        (true, 2, 1) => linker
            .func_wrap(module, name, move |caller: Caller<'_, _>, a, b| perform(caller, &[a, b])),
        (true, 8, 1) => {
            linker.func_wrap(module, name, move |caller: Caller<'_, _>, a, b, c, d, e, f, g, h| {
                perform(caller, &[a, b, c, d, e, f, g, h])
            })
        }
        _ => linker.func_new(module, name, signature, move |caller, given, results| {
            // WASI's 64-bit arguments are precisions and file offsets, which nothing here reads.
            let narrowed: [_; Import::MAX_ARGUMENTS] = std::array::from_fn(|position| {
                given.get(position).and_then(Val::i32).unwrap_or(0).cast_unsigned()
            });
            results.fill(Val::I32(perform(caller, &narrowed)?.cast_signed()));
            Ok(())
        }),
    }?;
    Ok(())
}

fn classify(error: wasmtime::Error) -> Fault {
    if let Some(trap) = error.downcast_ref::<Trap>() {
        return Fault::Trap(trap.to_string().trim_start_matches("wasm trap: ").into());
    }
    (error.downcast::<Interrupt>().map(Fault::from))
        .or_else(wasmtime::Error::downcast)
        .unwrap_or_else(|error| unusable(&error))
}

fn unusable(error: &wasmtime::Error) -> Fault {
    Fault::Unusable(format!("{error:#}"))
}
