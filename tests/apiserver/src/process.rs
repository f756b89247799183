//! Servers that a test starts and waits for.

use std::{
    fmt::Display,
    fs::{self, File},
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

/// Generous, since it only bounds how long a broken test takes to fail.
const PATIENCE: Duration = Duration::from_mins(2);

/// A port on 127.0.0.1 that was free a moment ago.
pub fn free_port() -> u16 {
    let address = TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr());
    address.expect("loopback has a free port").port()
}

/// Tries something until it succeeds, and panics with its last error if it never does.
#[track_caller]
pub fn eventually<T, E: Display>(mut attempt: impl FnMut() -> Result<T, E>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(error) => assert!(start.elapsed() < PATIENCE, "after {PATIENCE:?}: {error}"),
        }
        thread::sleep((start.elapsed() / 4).min(Duration::from_millis(500)));
    }
}

/// A program that runs until this is dropped.
pub struct Daemon {
    /// Its process.
    pub child: Child,
    log: PathBuf,
}

impl Daemon {
    /// Starts a program, with all that it prints going to the file `log`.
    #[track_caller]
    pub fn start(command: &mut Command, log: PathBuf) -> Self {
        let file = File::create(&log).expect("the log's folder is writable");
        command.stdin(Stdio::null()).stdout(file.try_clone().expect("it is open")).stderr(file);
        let child = command.spawn().unwrap_or_else(|error| {
            panic!("{} cannot be run: {error}", command.get_program().display())
        });
        Self { child, log }
    }

    /// All that it has printed so far.
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).expect("the log is text")
    }

    /// Panics, with its log, if it has ended.
    #[track_caller]
    pub fn assert_running(&mut self) {
        let status = self.child.try_wait().expect("it was started");
        assert!(status.is_none(), "it ended with {status:?}:\n{}", self.log());
    }

    /// Ends it now.
    pub fn kill(&mut self) {
        // It may have ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}
