//! The compile cache is private, and whatever happens to it costs only time.
#![cfg(unix)]

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use tidegate_test_support::{finish, guests, tidegate};

use crate::pod;

#[track_caller]
fn verdict(cache: &Path, accepted: bool) -> bool {
    let module = tempfile::NamedTempFile::new().unwrap();
    fs::write(&module, guests::answering(&format!(r#"{{"accepted":{accepted}}}"#))).unwrap();
    let done = finish(
        tidegate().env("TIDEGATE_CACHE_DIR", cache).args(["run", "-r", "-"]).arg(module.path()),
        pod(),
    );
    assert_eq!((done.status, &*done.stderr), (0, ""));
    done.json()["allowed"] == true
}

fn entries(cache: &Path) -> Vec<PathBuf> {
    fs::read_dir(cache.join("compiled")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_damaged_entry_is_made_again() {
    let cache = tempfile::tempdir().unwrap();
    assert!(verdict(cache.path(), true));
    let entry = entries(cache.path()).remove(0);
    let sound = fs::read(&entry).unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for damaged in [&flipped[..], &sound[..sound.len() / 2], &[]] {
        fs::write(&entry, damaged).unwrap();
        assert!(verdict(cache.path(), true));
        assert!(fs::read(&entry).unwrap() == sound);
    }
}

#[test]
fn another_modules_entry_is_not_run() {
    let cache = tempfile::tempdir().unwrap();
    verdict(cache.path(), true);
    let admitting = entries(cache.path()).remove(0);
    verdict(cache.path(), false);
    let denying = entries(cache.path()).into_iter().find(|entry| *entry != admitting).unwrap();
    fs::copy(admitting, denying).unwrap();
    assert!(!verdict(cache.path(), false));
}

#[test]
fn it_is_the_users_alone_or_not_used() {
    let cache = tempfile::tempdir().unwrap();
    verdict(cache.path(), true);
    let folder = cache.path().join("compiled");
    assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o777, 0o700);

    fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
    assert!(!verdict(cache.path(), false));
    assert_eq!(entries(cache.path()).len(), 1);
}

#[test]
fn a_folder_that_cannot_be_made_costs_only_time() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(verdict(file.path(), true));
}
