//! Runs waPC modules on wasmtime, each call in a fresh, limited instance.
//!
//! The engine only moves bytes. What a module's imports do is in [`tidegate_admission::guest`].

mod cache;
mod limiter;
mod sandbox;

use std::{
    borrow::Cow,
    path::PathBuf,
    sync::{Arc, atomic::AtomicUsize},
    thread,
    time::{Duration, SystemTime},
};

use tidegate_admission::{Environment, Sandbox, cluster::Cluster};
use wasmtime::{Config, Enabled, OptLevel, PoolingAllocationConfig};

pub use crate::limiter::MEMORY_LIMIT;
use crate::{cache::Cache, sandbox::WasmtimeSandbox};

/// The default of [`Options::tick`].
pub const TICK: Duration = Duration::from_millis(5);
/// How much of an instance's memory is wiped in place. The rest is given back to the kernel.
const KEEP_RESIDENT: usize = 3 << 20;
/// The same where the kernel cannot say which pages were touched, and all of it is wiped every time.
const KEEP_RESIDENT_BLINDLY: usize = 256 << 10;

/// A slot keeps its last module's memory image mapped, and changing that costs more than an evaluation.
/// So there are enough for every thread to go round the policies that an object meets.
const SLOTS_PER_INSTANCE: u32 = 16;
/// Bounds the memory that idle slots hold.
const MAX_WARM_SLOTS: u32 = 128;

/// How an [`Engine`] is set up.
#[derive(Clone, Debug)]
pub struct Options {
    /// How many evaluations will run at once, at most.
    pub instances: u32,
    /// How many bytes they may hold together, beyond a few megabytes each.
    pub shared_memory: usize,
    /// Where compiled modules are kept between runs, if anywhere.
    pub cache: Option<PathBuf>,
    /// Whether to spend a quarter more on compiling, for code that is a tenth faster.
    pub optimise: bool,
    /// How often running instances look at their deadline, and so by how much they may overrun it.
    pub tick: Duration,
}

impl Default for Options {
    /// One instance for each core and one more, and `$TIDEGATE_CACHE_DIR` or the user's cache folder.
    fn default() -> Self {
        let cores =
            thread::available_parallelism().map_or(1, |cores| cores.get().try_into().unwrap_or(1));
        Self {
            optimise: true,
            tick: TICK,
            instances: cores + 1,
            shared_memory: usize::MAX,
            cache: cache_folder().map(|folder| folder.join("compiled")),
        }
    }
}

/// The folder for all that tidegate can make again.
pub fn cache_folder() -> Option<PathBuf> {
    std::env::var_os("TIDEGATE_CACHE_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("tidegate")))
}

/// The engine could not get its address space or its timer.
#[derive(Debug, thiserror::Error)]
#[error("the WebAssembly engine cannot start: {0:#}")]
pub struct StartError(wasmtime::Error);

/// A compiler, and a pool of instances that all its modules share.
#[derive(Clone)]
pub struct Engine {
    wasmtime: wasmtime::Engine,
    cache: Option<Cache>,
    free_memory: Arc<AtomicUsize>,
}

impl Engine {
    /// Reserves the pool and starts the timer.
    pub fn new(options: Options) -> Result<Self, StartError> {
        let scans = PoolingAllocationConfig::is_pagemap_scan_available();
        let slots = options
            .instances
            .saturating_mul(SLOTS_PER_INSTANCE)
            .min(options.instances.saturating_add(MAX_WARM_SLOTS));
        let mut pool = PoolingAllocationConfig::new();
        pool.total_core_instances(slots)
            .total_memories(slots)
            .total_tables(slots)
            .max_unused_warm_slots(slots.min(MAX_WARM_SLOTS))
            .max_memory_size(MEMORY_LIMIT)
            .table_elements(100_000)
            .pagemap_scan(Enabled::Auto)
            .linear_memory_keep_resident(if scans { KEEP_RESIDENT } else { KEEP_RESIDENT_BLINDLY })
            .table_keep_resident(64 << 10);
        let mut config = Config::new();
        config
            .allocation_strategy(pool)
            .cranelift_opt_level(if options.optimise { OptLevel::Speed } else { OptLevel::None })
            .epoch_interruption(true)
            .wasm_backtrace_max_frames(None)
            .generate_address_map(false);
        let wasmtime = wasmtime::Engine::new(&config).map_err(StartError)?;

        let weak = wasmtime.weak();
        let timer = move || {
            while weak.upgrade().inspect(wasmtime::Engine::increment_epoch).is_some() {
                thread::sleep(options.tick);
            }
        };
        thread::Builder::new()
            .name("deadlines".into())
            .spawn(timer)
            .map_err(|error| StartError(error.into()))?;
        let free_memory = Arc::new(options.shared_memory.into());
        Ok(Self { wasmtime, free_memory, cache: options.cache.map(Cache::new) })
    }

    /// A sandbox for a module, which is compiled when it is first needed.
    pub fn sandbox(&self, wasm: Cow<'static, [u8]>) -> Arc<dyn Sandbox> {
        Arc::new(WasmtimeSandbox::new(self.clone(), wasm))
    }

    fn compile(&self, wasm: &[u8]) -> wasmtime::Result<wasmtime::Module> {
        match &self.cache {
            Some(cache) => cache.compile(&self.wasmtime, wasm),
            None => wasmtime::Module::from_binary(&self.wasmtime, wasm),
        }
    }
}

/// An environment with the real time and new randomness. Each evaluation needs its own.
pub fn live_environment(cluster: Option<Arc<dyn Cluster>>) -> Environment {
    Environment {
        cluster,
        now: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
        seed: rand::random(),
    }
}
