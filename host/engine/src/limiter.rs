//! Bounds the memory of each instance, and of all of them together.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use tidegate_admission::Fault;
use wasmtime::ResourceLimiter;

/// The most memory that one instance may have.
pub const MEMORY_LIMIT: usize = 256 << 20;
/// What an instance has without drawing on the shared memory, so that large ones starve no small one.
const OWN_MEMORY: usize = 8 << 20;

/// Ends an instance that outgrows its cap. A refused `memory.grow` would show only as some later trap.
pub struct Limiter {
    /// How many bytes of the shared memory are free.
    free: Arc<AtomicUsize>,
    drawn: usize,
}

impl Limiter {
    pub fn new(free: Arc<AtomicUsize>) -> Self {
        Self { free, drawn: 0 }
    }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(
        &mut self,
        _: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if desired > MEMORY_LIMIT {
            return Err(Fault::OutOfMemory(MEMORY_LIMIT).into());
        }
        let more = desired.saturating_sub(OWN_MEMORY + self.drawn);
        if more > 0 {
            (self.free.try_update(Relaxed, Relaxed, |free| free.checked_sub(more))).map_err(
                |_| {
                    Fault::Unavailable(
                        "other evaluations hold the memory that this one needs".into(),
                    )
                },
            )?;
            self.drawn += more;
        }
        Ok(true)
    }

    /// The pool bounds tables.
    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}

impl Drop for Limiter {
    fn drop(&mut self) {
        if self.drawn > 0 {
            self.free.fetch_add(self.drawn, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_instances_take_turns_and_small_ones_always_fit() {
        let free = Arc::new(AtomicUsize::new(100));
        let [mut first, mut second] = [(); 2].map(|()| Limiter::new(Arc::clone(&free)));
        for desired in [OWN_MEMORY + 60, OWN_MEMORY + 100] {
            assert!(first.memory_growing(0, desired, None).is_ok());
        }
        assert!(second.memory_growing(0, OWN_MEMORY, None).is_ok());
        assert!(second.memory_growing(0, OWN_MEMORY + 1, None).is_err());
        drop(first);
        assert!(second.memory_growing(0, OWN_MEMORY + 100, None).is_ok());
    }
}
