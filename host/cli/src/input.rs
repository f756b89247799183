//! Reads the files that users name.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use ignore::WalkBuilder;
use rayon::prelude::*;
use serde_json::Value;
use tidegate_admission::{
    OneThread,
    manifest::{MAX_SOURCE_BYTES, Problem, Reading, Source},
};

const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

/// The bytes of a file, or of standard input for `-`.
pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    read_bytes(path).with_context(|| name(path))
}

/// The one YAML or JSON document of a file.
pub fn read_value(path: &Path) -> anyhow::Result<Value> {
    Ok(read_source(path)?.value()?)
}

/// The Kubernetes objects in files and folders, as a cluster would hold them.
pub fn read_objects(paths: &[PathBuf]) -> anyhow::Result<Vec<Value>> {
    let Files { sources, problems, .. } = Files::read(paths, &[]);
    let reading = Reading::of(sources, &OneThread);
    match problems.iter().chain(&reading.problems).next() {
        Some(problem) => Err(problem.clone().into()),
        None => Ok(reading.into_objects("default")),
    }
}

/// Refuses paths of which several are `-`.
pub fn ensure_one_stdin<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> anyhow::Result<()> {
    ensure!(paths.filter(|&path| path == "-").count() <= 1, "standard input can be read only once");
    Ok(())
}

/// How messages call a path.
pub fn name(path: &Path) -> String {
    if path == "-" {
        return "<stdin>".into();
    }
    let inside = path.strip_prefix(".").ok().filter(|inside| *inside != "");
    inside.unwrap_or(path).display().to_string()
}

/// The text of some files, and of the YAML and JSON files in some folders.
#[derive(Default)]
pub struct Files {
    /// In the order of the paths, and within a folder by name.
    pub sources: Vec<Source>,
    pub problems: Vec<Problem>,
    /// How many files are a Helm chart's templates.
    pub templates: usize,
}

impl Files {
    /// What is `excepted` is not looked for in folders.
    pub fn read(paths: &[PathBuf], excepted: &[PathBuf]) -> Self {
        let (mut files, mut found) = (Self::default(), Vec::new());
        for path in paths {
            if path != "-" && path.is_dir() {
                found.extend(files.walk(path, excepted).into_iter().map(|file| (file, true)));
            } else {
                found.push((path.clone(), false));
            }
        }
        let read = |(path, in_folder): &(PathBuf, bool)| {
            read_source(path)
                .map(|source| if *in_folder { source.found_in_folder() } else { source })
        };
        // Starting threads takes longer than reading a few files.
        let sources: Vec<_> = if found.len() < 64 {
            found.iter().map(read).collect()
        } else {
            found.par_iter().map(read).collect()
        };
        for source in sources {
            match source {
                Ok(source) => files.sources.push(source),
                Err(problem) => files.problems.push(problem),
            }
        }
        files
    }

    fn walk(&mut self, folder: &Path, excepted: &[PathBuf]) -> Vec<PathBuf> {
        let excepted: Vec<_> = excepted.iter().flat_map(|path| path.canonicalize()).collect();
        let is_excepted = move |path: &Path| {
            let mut namesakes = excepted.iter().filter(|it| it.file_name() == path.file_name());
            namesakes.any(|it| path.canonicalize().is_ok_and(|path| path == *it))
        };
        let in_repository = (folder.canonicalize())
            .is_ok_and(|folder| folder.ancestors().any(|above| above.join(".git").exists()));
        let mut walk = WalkBuilder::new(folder);
        // One user's own ignore files would make a verdict differ from CI's.
        walk.standard_filters(false)
            .git_ignore(true)
            .require_git(in_repository)
            .parents(in_repository);
        // A mounted ConfigMap has each file twice more, in folders that start with two dots.
        walk.follow_links(true).sort_by_file_name(Ord::cmp).filter_entry(move |entry| {
            let name = entry.file_name();
            name != ".git"
                && !name.as_encoded_bytes().starts_with(b"..")
                && !is_excepted(entry.path())
        });

        let (mut files, mut templates) = (Vec::new(), Vec::new());
        for entry in walk.build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|it| it.is_dir()) => {
                    if entry.file_name() == "templates"
                        && entry.path().with_file_name("Chart.yaml").is_file()
                    {
                        templates.push(entry.into_path());
                    }
                }
                Ok(entry) if !has_manifest_extension(entry.path()) => {}
                Ok(entry) if templates.iter().any(|it| entry.path().starts_with(it)) => {
                    self.templates += 1;
                }
                Ok(entry) => files.push(entry.into_path()),
                Err(error) if is_harmless(&error) => {}
                Err(error) => self.problems.push(Problem::new(&name(folder), error.to_string())),
            }
        }
        files
    }
}

/// Whether an error hides no manifest: a link back to a folder above, or a dead link to something else.
fn is_harmless(error: &ignore::Error) -> bool {
    match error {
        ignore::Error::Loop { .. } => true,
        ignore::Error::WithDepth { err, .. } => is_harmless(err),
        ignore::Error::WithPath { path, .. } => !has_manifest_extension(path) && !path.is_dir(),
        _ => false,
    }
}

fn has_manifest_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| EXTENSIONS.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

fn read_source(path: &Path) -> Result<Source, Problem> {
    let name = name(path);
    Source::decode(
        &name,
        &read_bytes(path).map_err(|error| Problem::new(&name, error.to_string()))?,
    )
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (stream, size): (Box<dyn Read>, _) = if path == "-" {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len().try_into().unwrap_or(usize::MAX);
        (Box::new(file), size)
    };
    let mut bytes = Vec::new();
    if size <= MAX_SOURCE_BYTES {
        bytes.reserve(size);
        stream.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len()) > MAX_SOURCE_BYTES {
        return Err(io::Error::other(format!(
            "the file is larger than {} MiB",
            MAX_SOURCE_BYTES >> 20
        )));
    }
    Ok(bytes)
}
