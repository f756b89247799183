//! Compiles every policy to WebAssembly, and lists the modules for `include_bytes!`.
//!
//! With `TIDEGATE_PREBUILT_MODULES`, the `NAME.wasm` files of that folder are embedded in their
//! place, so that the binaries of one release carry the very modules that it pushes.

use std::{
    env,
    error::Error,
    fmt::Write,
    fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

const TARGET: &str = "wasm32-wasip1";
const PROFILE: &str = "module";
const PREBUILT: &str = "TIDEGATE_PREBUILT_MODULES";

type Modules = Vec<(String, PathBuf)>;

fn main() -> ExitCode {
    if let Err(error) = embed() {
        println!("cargo::error={error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn embed() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let mut modules = match env::var(PREBUILT) {
        Ok(folder) => prebuilt(Path::new(&folder))?,
        Err(_) => build(&out)?,
    };
    modules.sort();

    let mut list = String::new();
    for (name, path) in modules {
        writeln!(
            list,
            "BuiltIn {{ name: {name:?}, wasm: include_bytes!({:?}) }},",
            path.display().to_string()
        )?;
    }
    Ok(fs::write(out.join("built_in.rs"), format!("&[{list}]"))?)
}

fn prebuilt(folder: &Path) -> io::Result<Modules> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let files = children(&folder.canonicalize()?)?
        .into_iter()
        .filter(|path| path.extension().is_some_and(|it| it == "wasm"));
    Ok(files.map(|path| (stem(&path), path)).collect())
}

fn build(out: &Path) -> Result<Modules, Box<dyn Error>> {
    let manifest_dir = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = manifest_dir.ancestors().nth(2).ok_or("this crate is not inside the workspace")?;
    for input in ["policies", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    require_target()?;

    let mut names = Vec::new();
    for project in children(&root.join("policies"))?.iter().filter(|path| path.is_dir()) {
        let policies =
            children(project)?.into_iter().filter(|policy| policy.join("metadata.yml").exists());
        names.extend(policies.map(|policy| format!("{}-{}", stem(project), stem(&policy))));
    }
    // Beside the profiles' folders, so that debug builds, release builds and clippy share one set.
    let target_dir =
        out.ancestors().nth(4).ok_or("OUT_DIR is not inside a target folder")?.join("modules");

    let mut cargo = Command::new(env::var("CARGO")?);
    for (name, _) in
        env::vars_os().filter(|(name, _)| name.to_str().is_some_and(shapes_the_host_build))
    {
        cargo.env_remove(name);
    }
    cargo.current_dir(root).env("CARGO_ENCODED_RUSTFLAGS", rustflags()?.join("\x1f"));
    cargo
        .args(["build", "--locked", "--target", TARGET, "--profile", PROFILE, "--target-dir"])
        .arg(&target_dir);
    if !cargo.args(names.iter().flat_map(|name| ["--package", name])).status()?.success() {
        return Err("the policy modules did not build".into());
    }
    let built = target_dir.join(TARGET).join(PROFILE);
    Ok(names
        .into_iter()
        .map(|name| (name.clone(), built.join(name.replace('-', "_") + ".wasm")))
        .collect())
}

fn rustflags() -> io::Result<Vec<String>> {
    Ok(vec![
        // Room for a usual request from the start, since growing a memory is a system call.
        "-Clink-arg=--initial-heap=131072".into(),
        "-Clink-arg=-zstack-size=262144".into(),
        // A module must not depend on where it was built.
        format!("--remap-path-prefix={}=cargo", home::cargo_home()?.display()),
    ])
}

fn require_target() -> Result<(), Box<dyn Error>> {
    let output = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    if Path::new(str::from_utf8(&output.stdout)?.trim()).exists() {
        return Ok(());
    }
    Err(format!("the policies need Rust's WebAssembly target. Run: rustup target add {TARGET}")
        .into())
}

/// Whether a variable carries the outer build's flags, as opposed to the way to reach a registry.
fn shapes_the_host_build(name: &str) -> bool {
    let prefixes = [
        "RUSTFLAGS",
        "RUSTC_WORKSPACE_WRAPPER",
        "CARGO_BUILD_",
        "CARGO_INCREMENTAL",
        "CARGO_PROFILE_",
        "CARGO_RESOLVER_",
        "CARGO_TARGET_",
    ];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
