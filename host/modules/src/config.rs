//! `policies.yml`, in the format of Kubewarden's policy-server.

use std::{collections::BTreeMap, fs, io, num::NonZeroU32, path::Path, sync::Arc, time::Duration};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use tidegate_admission::{Grants, Module, Policy, SettingsError, Verdict};
use tidegate_declaration::{KindRef, Metadata};
use tidegate_engine::live_environment;
use tidegate_kit::spelling;

use crate::{BUILT_IN, BuiltIn, LoadError, Loader};

/// An entry's keys. Kubewarden's controller adds the last one, which means nothing to a server.
const KEYS: [&str; 9] = [
    "module",
    "settings",
    "policyMode",
    "allowedToMutate",
    "contextAwareResources",
    "hostCapabilities",
    "message",
    "timeoutEvalSeconds",
    "namespacedName",
];
const CAPABILITIES: [&str; 6] = [
    "*",
    "kubernetes/*",
    "kubernetes/get_resource",
    "kubernetes/list_resources_all",
    "kubernetes/list_resources_by_namespace",
    "kubernetes/can_i",
];
/// The families of Kubewarden's host calls that tidegate does not answer.
const FOREIGN_CAPABILITIES: [&str; 3] = ["oci/", "net/", "crypto/"];

/// The entries of a file, by the names under which they are served.
pub type Entries = BTreeMap<String, Entry>;

/// Why a file cannot be used at all. The caller names the file.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    /// It cannot be read.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// It is not YAML.
    #[error("{}", .0.without_snippet())]
    NotYaml(Box<serde_saphyr::Error>),
    /// It is empty, or some other YAML.
    #[error("it must map each policy's name to an entry with a module")]
    NotEntries,
    /// One of its entries is wrong.
    #[error("policy {name}: {problem}")]
    Entry {
        /// The entry's name.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
}

/// Why an entry gives no policy. The caller names the entry.
#[derive(Debug, thiserror::Error)]
pub enum EntryError {
    /// Its module cannot be had.
    #[error("cannot load {0}")]
    Module(String, #[source] LoadError),
    /// Its module does not take its settings.
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

/// Whether a policy's verdicts count.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// They do.
    #[default]
    Protect,
    /// Every request is admitted unchanged.
    Monitor,
}

/// One policy, as a file describes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// A reference for [`Loader::load`].
    pub module: String,
    /// The module's settings.
    pub settings: Map<String, Value>,
    /// `policyMode`
    pub mode: Mode,
    /// Whether a patch is passed on. Otherwise it becomes a denial.
    pub allowed_to_mutate: bool,
    /// The kinds that it may read.
    pub context_aware_resources: Vec<KindRef>,
    /// The host calls that it may make.
    pub host_capabilities: Vec<String>,
    /// What a denial says, in place of the policy's own words.
    pub message: Option<String>,
    /// `timeoutEvalSeconds`
    pub timeout: Option<Duration>,
}

/// Every built-in policy under its name, allowed what it declares.
pub fn built_in() -> Entries {
    BUILT_IN.iter().map(|&policy| (policy.name.into(), policy.into())).collect()
}

/// Reads a file. The paths of modules start from its folder.
pub fn read(path: &Path) -> Result<Entries, ConfigError> {
    parse(&fs::read(path)?, path.parent().unwrap_or(path))
}

/// Reads the text of a file that lies in `folder`.
pub fn parse(text: &[u8], folder: &Path) -> Result<Entries, ConfigError> {
    // policy-server reads YAML 1.2, in which `yes` and `off` are strings.
    let options = serde_saphyr::options! { strict_booleans: true };
    let document = serde_saphyr::from_reader_with_options(text, options);
    let Value::Object(entries) = document.map_err(|error| ConfigError::NotYaml(error.into()))?
    else {
        return Err(ConfigError::NotEntries);
    };
    let parse_entry = |(name, entry): (String, Value)| match Entry::parse(&name, entry, folder) {
        Ok(entry) => Ok((name, entry)),
        Err(problem) => Err(ConfigError::Entry { name, problem }),
    };
    entries.into_iter().map(parse_entry).collect()
}

impl From<BuiltIn> for Entry {
    fn from(policy: BuiltIn) -> Self {
        let Metadata { mutating, context_aware_resources, host_capabilities, .. } =
            policy.metadata();
        Self {
            module: policy.name.into(),
            allowed_to_mutate: mutating,
            context_aware_resources,
            host_capabilities,
            ..Self::default()
        }
    }
}

impl Entry {
    fn parse(name: &str, entry: Value, folder: &Path) -> Result<Self, String> {
        if name.is_empty()
            || !name.chars().all(|it| it.is_ascii_alphanumeric() || "-._~:".contains(it))
        {
            return Err("its name is part of a URL, so use only letters, digits and -._~:".into());
        }
        let Value::Object(mut members) = entry else {
            return Err("it must be a mapping with a module".into());
        };
        members.retain(|_, value| !value.is_null());
        if members.contains_key("policies") || members.contains_key("expression") {
            return Err("tidegate does not support policy groups".into());
        }
        if let Some(key) = members.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(spelling::unknown("key", key, KEYS));
        }
        let module: Option<String> = member(&members, "module")?;
        let seconds: Option<NonZeroU32> = member(&members, "timeoutEvalSeconds")?;
        let entry = Self {
            module: reference(module.ok_or("it has no module")?, folder),
            settings: member(&members, "settings")?,
            mode: member(&members, "policyMode")?,
            allowed_to_mutate: member(&members, "allowedToMutate")?,
            context_aware_resources: member(&members, "contextAwareResources")?,
            host_capabilities: member(&members, "hostCapabilities")?,
            message: member(&members, "message")?,
            timeout: seconds.map(|seconds| Duration::from_secs(seconds.get().into())),
        };
        if let Some(foreign) = foreign_capability(&entry.host_capabilities) {
            return Err(LoadError::Unsupported(foreign).to_string());
        }
        match entry.host_capabilities.iter().find(|it| !CAPABILITIES.contains(&it.as_str())) {
            Some(unknown) => Err(spelling::unknown("host capability", unknown, CAPABILITIES)),
            None => Ok(entry),
        }
    }

    /// Loads the module and has it check the settings. `timeout` holds unless the entry has its own.
    pub fn load(&self, loader: &Loader, timeout: Duration) -> Result<Configured, EntryError> {
        let unloadable = |error| EntryError::Module(self.module.clone(), error);
        let module = loader.load(&self.module).map_err(unloadable)?;
        if let Some(foreign) = foreign_capability(&module.metadata.host_capabilities) {
            return Err(unloadable(LoadError::Unsupported(foreign)));
        }
        self.configure(module, timeout)
    }

    /// The rest of [loading](Self::load), for a module that is at hand.
    pub fn configure(&self, module: Module, timeout: Duration) -> Result<Configured, EntryError> {
        let mut policy = Policy::new(module, &self.settings.clone().into());
        policy.timeout = self.timeout.unwrap_or(timeout);
        policy.grants = Arc::new(Grants {
            kinds: Some(self.context_aware_resources.clone()),
            capabilities: self.host_capabilities.clone(),
        });
        policy.validate_settings(live_environment(None))?;
        Ok(Configured { policy, entry: self.clone() })
    }
}

/// An entry with its module loaded.
#[derive(Clone)]
pub struct Configured {
    /// The module with the entry's settings, allow-lists and timeout.
    pub policy: Policy,
    /// The entry.
    pub entry: Entry,
}

impl Configured {
    /// What the entry withholds although its module, one made with the kit, cannot work without it.
    ///
    /// Such an entry runs as it does under policy-server, so callers tell the user at once.
    pub fn shortfalls(&self) -> Vec<String> {
        let (metadata, grants) = (&self.policy.module.metadata, &self.policy.grants);
        if metadata.tidegate.is_none() {
            return Vec::new();
        }
        let mutation = (metadata.mutating && !self.entry.allowed_to_mutate).then(|| {
                "in protect mode it will deny every request that it has to change; set allowedToMutate: true".into()
            });
        let kinds = (metadata.context_aware_resources.iter())
            .filter(|read| !grants.allows_kind(&read.api_version, &read.kind))
            .map(|KindRef { api_version, kind }| format!("its look-ups will fail; add {{apiVersion: {api_version}, kind: {kind}}} to contextAwareResources"));
        let calls = (metadata.host_capabilities.iter())
            .filter(|call| !grants.allows_call(call))
            .map(|call| format!("its look-ups will fail; add {call} to hostCapabilities"));
        mutation.into_iter().chain(kinds).chain(calls).collect()
    }

    /// Applies the entry's mode, `allowedToMutate` and `message` to the policy's own verdict.
    ///
    /// A replaced message lives on in the findings.
    pub fn enforce(&self, verdict: Verdict) -> Verdict {
        let keeping_notes = |of: Verdict, instead| Verdict {
            warnings: of.warnings,
            audit_annotations: of.audit_annotations,
            ..instead
        };
        let mut verdict = match self.entry.mode {
            Mode::Monitor => {
                keeping_notes(verdict, Verdict { allowed: true, ..Verdict::default() })
            }
            Mode::Protect if verdict.patch.is_some() && !self.entry.allowed_to_mutate => {
                let reason =
                    "the policy has to change the object, but its allowedToMutate is false";
                keeping_notes(verdict, Verdict::denial(reason))
            }
            Mode::Protect => verdict,
        };
        if !verdict.allowed && self.entry.message.is_some() {
            verdict.message.clone_from(&self.entry.message);
        }
        verdict
    }
}

fn member<T: Default + DeserializeOwned>(
    members: &Map<String, Value>,
    key: &str,
) -> Result<T, String> {
    let value = members.get(key).map(T::deserialize).transpose();
    value.map(Option::unwrap_or_default).map_err(|error| format!("{key}: {error}"))
}

/// Without a scheme, policy-server means a registry. Paths and built-in names are our additions.
fn reference(module: String, folder: &Path) -> String {
    let is_path = module.starts_with(['.', '/'])
        || Path::new(&module).extension().is_some_and(|it| it == "wasm");
    match module {
        _ if module.contains("://") => module,
        _ if is_path => format!("file://{}", folder.join(module).display()),
        _ if module.contains('/') => format!("registry://{module}"),
        _ => module,
    }
}

fn foreign_capability(capabilities: &[String]) -> Option<String> {
    let is_foreign =
        |it: &&String| FOREIGN_CAPABILITIES.iter().any(|family| it.starts_with(family));
    capabilities.iter().find(is_foreign).map(|name| format!("the host capability {name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: impl AsRef<[u8]>) -> Result<Entries, String> {
        parse(text.as_ref(), Path::new("/etc/tidegate")).map_err(|error| error.to_string())
    }

    #[test]
    fn an_entry_is_allowed_nothing_by_default() {
        let expected = Entry { module: "some-policy".into(), ..Entry::default() };
        assert_eq!(parsed("a: {module: some-policy, settings: null}").unwrap()["a"], expected);
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let clean = "a:\n  module: b\n  policyMode: monitor\n  message: |\n    Ask\n    first\n";
        let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let expected = parsed(clean).unwrap();
        assert_eq!(parsed(windows).unwrap(), expected);
        assert_eq!(parsed(utf16).unwrap(), expected);
    }

    #[test]
    fn a_module_is_a_name_a_path_or_a_reference() {
        for (written, meant) in [
            ("karmada-work-mutate", "karmada-work-mutate"),
            ("modules/a.wasm", "file:///etc/tidegate/modules/a.wasm"),
            ("/srv/a", "file:///srv/a"),
            ("file:///srv/a.wasm", "file:///srv/a.wasm"),
            ("example.com/policies/a:v1.2", "registry://example.com/policies/a:v1.2"),
        ] {
            assert_eq!(parsed(format!("a: {{module: '{written}'}}")).unwrap()["a"].module, meant);
        }
    }

    #[test]
    fn each_refusal_names_its_cause() {
        for (text, cause) in [
            ("", "must map each policy's name"),
            ("a: {module: b\n", "line"),
            ("a: {module: b}\na: {module: c}", "duplicate"),
            ("a/b: {module: c}", "policy a/b: its name is part of a URL"),
            ("a: b", "must be a mapping"),
            ("a: {policyMode: monitor}", "it has no module"),
            ("a: {module: b, allowToMutate: true}", "did you mean allowedToMutate?"),
            ("a: {module: b, policyMode: audit}", "policyMode: unknown variant `audit`"),
            ("a: {module: b, timeoutEvalSeconds: 0}", "timeoutEvalSeconds"),
            ("a: {module: b, contextAwareResources: [{kind: Pod}]}", "apiVersion"),
            ("a: {module: b, hostCapabilities: [kubernetes/get]}", "there is no host capability"),
            (
                "a: {module: b, hostCapabilities: [oci/v2/verify]}",
                "does not support the host capability oci/v2/verify",
            ),
            ("a: {policies: {}, expression: x(), message: y}", "does not support policy groups"),
        ] {
            let error = parsed(text).unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
