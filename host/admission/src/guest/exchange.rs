//! One waPC call, from the host's side.

use std::{borrow::Cow, sync::Arc, time::Instant};

use tidegate_kit::direct;

use super::{Environment, Grants, Payload, host_calls::HostCalls, wasi::Wasi};
use crate::Fault;

/// How many characters of a module's error are kept. Kubewarden's SDK quotes whole requests.
const ERROR_CHARS: usize = 500;

/// An instance's linear memory.
pub trait Memory {
    /// Some bytes, unless they are out of bounds.
    fn read(&self, address: u32, length: u32) -> Option<Cow<'_, [u8]>>;

    /// Copies bytes in, unless they are out of bounds.
    fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()>;
}

impl Memory for [u8] {
    fn read(&self, address: u32, length: u32) -> Option<Cow<'_, [u8]>> {
        Some(self.get(address as usize..)?.get(..length as usize)?.into())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        self.get_mut(address as usize..)?.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(())
    }
}

/// A function that the host provides.
#[derive(Clone, Copy, Debug)]
pub struct Import(Function);

#[derive(Clone, Copy, Debug)]
enum Function {
    GuestRequest,
    GuestResponse,
    GuestError,
    ConsoleLog,
    HostCall,
    HostResponse,
    HostResponseLen,
    HostError,
    HostErrorLen,
    Wasi(super::wasi::Function),
}

impl Import {
    /// The most arguments that any import takes.
    pub const MAX_ARGUMENTS: usize = 9;

    /// What a module gets for an import of this name.
    pub fn resolve(module: &str, name: &str) -> Result<Self, Fault> {
        Ok(Self(match (module, name) {
            ("wapc", "__guest_request") => Function::GuestRequest,
            ("wapc", "__guest_response") => Function::GuestResponse,
            ("wapc", "__guest_error") => Function::GuestError,
            ("wapc", "__console_log") => Function::ConsoleLog,
            ("wapc", "__host_call") => Function::HostCall,
            ("wapc", "__host_response") => Function::HostResponse,
            ("wapc", "__host_response_len") => Function::HostResponseLen,
            ("wapc", "__host_error") => Function::HostError,
            ("wapc", "__host_error_len") => Function::HostErrorLen,
            ("wasi_snapshot_preview1", _) => Function::Wasi(super::wasi::Function::named(name)),
            _ => {
                return Err(Fault::Unusable(format!(
                    "it imports {module}::{name}, which is neither waPC nor WASI"
                )));
            }
        }))
    }
}

/// Why an import does not return to the module.
#[derive(Debug, thiserror::Error)]
pub enum Interrupt {
    /// The module called `proc_exit`. With status 0 in a starter, that is only the starter's end.
    #[error("it exited with status {0}")]
    Exit(u32),
    /// The module broke the protocol.
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl From<Interrupt> for Fault {
    fn from(interrupt: Interrupt) -> Self {
        match interrupt {
            Interrupt::Exit(_) => Self::Trap(interrupt.to_string()),
            Interrupt::Fault(fault) => fault,
        }
    }
}

/// What the last host call came to.
enum HostAnswer {
    Bytes(Vec<u8>),
    /// The payload and its index.
    Request,
    Error(String),
}

/// The state of one call: what the module is asked, and what it has said so far.
pub struct Exchange {
    operation: &'static str,
    payload: Arc<Payload>,
    response: Option<Vec<u8>>,
    error: Option<Vec<u8>>,
    host_answer: HostAnswer,
    host_calls: HostCalls,
    wasi: Wasi,
}

impl Exchange {
    /// A call that is yet to be made.
    pub(crate) fn new(
        operation: &'static str,
        payload: Arc<Payload>,
        environment: Environment,
        grants: Arc<Grants>,
    ) -> Self {
        Self {
            operation,
            payload,
            response: None,
            error: None,
            host_answer: HostAnswer::Bytes(Vec::new()),
            wasi: Wasi::new(environment.now, environment.seed),
            host_calls: HostCalls::new(environment.cluster, grants),
        }
    }

    /// Bounds the host calls that have to wait for something.
    pub fn set_deadline(&mut self, deadline: Instant) {
        self.host_calls.deadline = Some(deadline);
    }

    /// Whether a module that has the [`DIRECT_ENTRY`](super::DIRECT_ENTRY) is to be called through that.
    pub fn is_direct(&self) -> bool {
        self.operation == "validate"
    }

    /// The arguments of either entry.
    pub fn arguments(&self) -> (u32, u32) {
        (length(self.operation.as_bytes()), length(self.payload.text.as_bytes()))
    }

    /// Performs an import. The `arguments` that it does not take are ignored, and so may be its result.
    pub fn import(
        &mut self,
        import: Import,
        arguments: [u32; Import::MAX_ARGUMENTS],
        memory: &mut (impl Memory + ?Sized),
    ) -> Result<u32, Interrupt> {
        let [first, second, ..] = arguments;
        let read = |pair: usize| {
            memory.read(arguments[2 * pair], arguments[2 * pair + 1]).ok_or(Fault::OutOfBounds)
        };
        let (host_response, host_error): ([&[u8]; 2], &[u8]) = match &self.host_answer {
            HostAnswer::Bytes(response) => ([response, &[]], &[]),
            HostAnswer::Request => ([self.payload.text.as_bytes(), self.payload.index()], &[]),
            HostAnswer::Error(error) => ([&[]; 2], error.as_bytes()),
        };
        match import.0 {
            Function::GuestRequest => {
                memory.write(first, self.operation.as_bytes()).ok_or(Fault::OutOfBounds)?;
                memory.write(second, self.payload.text.as_bytes()).ok_or(Fault::OutOfBounds)?;
            }
            Function::GuestResponse => self.response = Some(read(0)?.into()),
            Function::GuestError => self.error = Some(read(0)?.into()),
            Function::ConsoleLog => super::host_calls::log(&read(0)?),
            Function::HostCall => {
                let (namespace, operation, payload) = (read(1)?, read(2)?, read(3)?);
                self.host_answer = if namespace == direct::NAMESPACE.as_bytes() {
                    self.answer_direct(&operation, &payload)
                } else {
                    (self.host_calls.answer(&read(0)?, &namespace, &operation, &payload))
                        .map_or_else(HostAnswer::Error, HostAnswer::Bytes)
                };
                return Ok((!matches!(self.host_answer, HostAnswer::Error(_))).into());
            }
            Function::HostResponse => {
                let [start, rest] = host_response;
                memory.write(first, start).ok_or(Fault::OutOfBounds)?;
                let after = first.saturating_add(length(start));
                memory.write(after, rest).ok_or(Fault::OutOfBounds)?;
            }
            Function::HostResponseLen => {
                return Ok(host_response.map(length).into_iter().fold(0, u32::saturating_add));
            }
            Function::HostError => memory.write(first, host_error).ok_or(Fault::OutOfBounds)?,
            Function::HostErrorLen => return Ok(length(host_error)),
            Function::Wasi(function) => return self.wasi.call(function, arguments, memory),
        }
        Ok(0)
    }

    fn answer_direct(&mut self, operation: &[u8], given: &[u8]) -> HostAnswer {
        match str::from_utf8(operation) {
            Ok(direct::REQUEST) => HostAnswer::Request,
            Ok(direct::ANSWER) => {
                self.response = Some(given.into());
                HostAnswer::Bytes(Vec::new())
            }
            _ => HostAnswer::Error("tidegate has no such call".into()),
        }
    }

    /// The module's answer, given how its entry ended.
    ///
    /// Whatever a module makes of a look-up that the host could not answer is no verdict.
    pub fn finish(self, status: Result<u32, Fault>) -> Result<Vec<u8>, Fault> {
        match (status, self.host_calls.unavailable) {
            (Err(timeout @ Fault::Timeout(_)), _) => Err(timeout),
            (_, Some(reason)) => Err(Fault::Unavailable(reason)),
            (Err(fault), None) => Err(fault),
            (Ok(0), None) => {
                let error = self.error.unwrap_or_else(|| b"it gave no reason".into());
                Err(Fault::Failed(
                    String::from_utf8_lossy(&error).chars().take(ERROR_CHARS).collect(),
                ))
            }
            (Ok(_), None) => {
                self.response.ok_or_else(|| Fault::InvalidAnswer("it gave none".into()))
            }
        }
    }
}

/// A length as a module sees it. One that does not fit is more than the module can allocate.
fn length(bytes: &[u8]) -> u32 {
    bytes.len().try_into().unwrap_or(u32::MAX)
}
