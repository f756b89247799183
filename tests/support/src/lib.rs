//! What the end-to-end tests share.

pub mod cases;
pub mod guests;

use std::{
    env,
    ffi::OsStr,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use serde_json::Value;

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The `tidegate` binary that was built with the running test, with a cache inside the target folder.
pub fn tidegate() -> Command {
    let mut command = Command::new(profile_folder().join("tidegate"));
    command
        .env("TIDEGATE_CACHE_DIR", cache_folder())
        .env_remove("KUBECONFIG")
        .env_remove("KUBERNETES_SERVICE_HOST")
        .env_remove("RUST_BACKTRACE");
    command
}

/// Where tests keep compiled modules, so that each is compiled once.
pub fn cache_folder() -> PathBuf {
    profile_folder().join("test-cache")
}

fn profile_folder() -> PathBuf {
    let test = env::current_exe().expect("the test has a path");
    test.ancestors().nth(2).expect("tests run from PROFILE/deps").to_owned()
}

/// What a finished program left.
#[derive(Debug)]
pub struct Finished {
    /// Its exit status.
    pub status: i32,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Finished {
    /// Its standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Runs a program to its end with some standard input.
#[track_caller]
pub fn finish(command: &mut Command, stdin: impl AsRef<[u8]>) -> Finished {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped
        .spawn()
        .unwrap_or_else(|error| panic!("{} cannot be run: {error}", piped.get_program().display()));
    let (mut pipe, stdin) = (child.stdin.take().expect("it is piped"), stdin.as_ref());
    let output = thread::scope(|scope| {
        // A program may well exit without reading it all.
        scope.spawn(move || pipe.write_all(stdin));
        child.wait_with_output().expect("the program was started")
    });
    let text = |bytes| String::from_utf8(bytes).expect("the program writes UTF-8");
    Finished {
        status: output.status.code().expect("no signal ended it"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Runs `tidegate` with arguments and some standard input.
#[track_caller]
pub fn run(
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    stdin: impl AsRef<[u8]>,
) -> Finished {
    finish(tidegate().args(arguments), stdin)
}
