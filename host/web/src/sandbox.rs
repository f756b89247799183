//! One module: compiled by JavaScript's engine, and instantiated for every call.

use std::{borrow::Cow, sync::OnceLock, time::Duration};

use tidegate_admission::{
    Fault, Sandbox,
    guest::{DIRECT_ENTRY, ENTRY, Exchange, Import, Interrupt, Memory, STARTERS},
};
use wasm_bindgen::prelude::*;

// `js/program.ts` has the other side.
#[wasm_bindgen]
extern "C" {
    /// A compiled module.
    #[wasm_bindgen(typescript_type = "import('../js/program.js').Program")]
    pub type Program;

    #[wasm_bindgen(method, catch)]
    fn instantiate(this: &Program) -> Result<Instance, Exception>;

    type Instance;

    #[wasm_bindgen(method)]
    fn has(this: &Instance, export: &str) -> bool;

    #[wasm_bindgen(method, catch)]
    fn call(
        this: &Instance,
        export: &str,
        arguments: &[u32],
        perform: &mut dyn FnMut(String, String, Vec<u32>) -> Option<u32>,
    ) -> Result<u32, Exception>;

    #[wasm_bindgen(method)]
    fn read(this: &Instance, address: u32, length: u32) -> Option<Vec<u8>>;

    #[wasm_bindgen(method)]
    fn write(this: &Instance, address: u32, bytes: &[u8]) -> bool;

    type Exception;

    #[wasm_bindgen(method, getter)]
    fn message(this: &Exception) -> String;
}

#[derive(Default)]
pub struct JsSandbox(OnceLock<Program>);

impl JsSandbox {
    pub fn provide(&self, program: Program) {
        self.0.get_or_init(|| program);
    }

    fn program(&self) -> Result<&Program, Fault> {
        self.0.get().ok_or_else(|| Fault::Unusable("it has not been fetched".into()))
    }
}

impl Sandbox for JsSandbox {
    fn prepare(&self) -> Result<(), Fault> {
        self.program().map(drop)
    }

    /// JavaScript cannot interrupt an instance. A caller that needs a deadline ends its worker.
    fn call(&self, mut exchange: Exchange, _timeout: Duration) -> Result<Vec<u8>, Fault> {
        let instance = self.program()?.instantiate();
        let status = run(&instance.map_err(|it| Fault::Unusable(it.message()))?, &mut exchange);
        exchange.finish(status.map_err(Fault::from))
    }
}

fn run(instance: &Instance, exchange: &mut Exchange) -> Result<u32, Interrupt> {
    let arguments = <[u32; 2]>::from(exchange.arguments());
    if exchange.is_direct() && instance.has(DIRECT_ENTRY) {
        return enter(instance, DIRECT_ENTRY, &arguments, exchange);
    }
    for starter in STARTERS.into_iter().filter(|starter| instance.has(starter)) {
        match enter(instance, starter, &[], exchange) {
            Ok(_) | Err(Interrupt::Exit(0)) => {}
            Err(interrupt) => return Err(interrupt),
        }
    }
    enter(instance, ENTRY, &arguments, exchange)
}

/// Calls an export, and performs the imports that it calls in turn.
fn enter(
    mut instance: &Instance,
    export: &str,
    arguments: &[u32],
    exchange: &mut Exchange,
) -> Result<u32, Interrupt> {
    let mut interrupt = None;
    let ended = instance.call(export, arguments, &mut |module, name, given| {
        let arguments = std::array::from_fn(|position| given.get(position).copied().unwrap_or(0));
        (Import::resolve(&module, &name).map_err(Interrupt::from))
            .and_then(|import| exchange.import(import, arguments, &mut instance))
            .map_err(|cause| interrupt = Some(cause))
            .ok()
    });
    ended.map_err(|thrown| interrupt.unwrap_or_else(|| Fault::Trap(thrown.message()).into()))
}

impl Memory for &Instance {
    fn read(&self, address: u32, length: u32) -> Option<Cow<'_, [u8]>> {
        Instance::read(self, address, length).map(Cow::Owned)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        Instance::write(self, address, bytes).then_some(())
    }
}
