//! WASI preview 1 with a clock and randomness, and nothing else behind it.

use std::time::Duration;

use rand::{Rng, SeedableRng, rngs::ChaCha12Rng};

use super::{Import, Interrupt, Memory};
use crate::Fault;

const SUCCESS: u32 = 0;
const BAD_DESCRIPTOR: u32 = 8;
const NOT_IMPLEMENTED: u32 = 52;
/// Bounds the work of one `random_get`, which no deadline can interrupt.
const MAX_RANDOM_BYTES: u32 = 1 << 20;
const TOO_BIG: u32 = 1;

#[derive(Clone, Copy, Debug)]
pub enum Function {
    Clock,
    Random,
    Write,
    Exit,
    /// The sizes of the arguments or of the environment, of which there are none.
    EmptySizes,
    Fixed(u32),
}

impl Function {
    pub fn named(name: &str) -> Self {
        match name {
            "clock_time_get" => Self::Clock,
            "random_get" => Self::Random,
            "fd_write" => Self::Write,
            "proc_exit" => Self::Exit,
            "args_sizes_get" | "environ_sizes_get" => Self::EmptySizes,
            "args_get" | "environ_get" | "sched_yield" => Self::Fixed(SUCCESS),
            _ if name.starts_with("fd_")
                || name.starts_with("path_")
                || name.starts_with("sock_") =>
            {
                Self::Fixed(BAD_DESCRIPTOR)
            }
            _ => Self::Fixed(NOT_IMPLEMENTED),
        }
    }
}

pub struct Wasi {
    now: Duration,
    random: ChaCha12Rng,
}

impl Wasi {
    pub fn new(now: Duration, seed: [u8; 32]) -> Self {
        Self { now, random: ChaCha12Rng::from_seed(seed) }
    }

    pub fn call(
        &mut self,
        function: Function,
        [first, second, third, fourth, ..]: [u32; Import::MAX_ARGUMENTS],
        memory: &mut (impl Memory + ?Sized),
    ) -> Result<u32, Interrupt> {
        let in_bounds = match function {
            Function::Fixed(status) => return Ok(status),
            Function::Exit => return Err(Interrupt::Exit(first)),
            Function::Clock => {
                // Runtimes expect two readings to differ.
                self.now += Duration::from_nanos(1);
                memory.write(
                    third,
                    &u64::try_from(self.now.as_nanos()).unwrap_or(u64::MAX).to_le_bytes(),
                )
            }
            Function::Random if second > MAX_RANDOM_BYTES => return Ok(TOO_BIG),
            Function::Random => {
                let mut bytes = vec![0; second as usize];
                self.random.fill_bytes(&mut bytes);
                memory.write(first, &bytes)
            }
            // Printing must not fail, or a module that prints would panic. The text goes nowhere.
            Function::Write if matches!(first, 1 | 2) => {
                let length = memory.read(second, third.saturating_mul(8)).map(|buffers| {
                    let lengths = buffers.as_chunks().0.iter().skip(1).step_by(2);
                    lengths.map(|&length| u32::from_le_bytes(length)).fold(0, u32::saturating_add)
                });
                length.and_then(|length| memory.write(fourth, &length.to_le_bytes()))
            }
            Function::Write => return Ok(BAD_DESCRIPTOR),
            Function::EmptySizes => memory.write(first, &[0; 4]).and(memory.write(second, &[0; 4])),
        };
        in_bounds.map(|()| SUCCESS).ok_or(Fault::OutOfBounds.into())
    }
}
