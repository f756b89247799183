//! A registry's user and password, from Docker's configuration.

use std::{
    env, fmt, fs, io,
    path::{Path, PathBuf},
};

use docker_credential::{CredentialRetrievalError, DockerCredential, get_credential_from_reader};
use reqwest::RequestBuilder;

use crate::Error;

/// Who tidegate is to one registry. It is shown as an explanation of a refusal.
pub enum Login {
    Password {
        user: String,
        password: String,
    },
    /// Public repositories need no more, so this is not an error yet.
    Anonymous {
        reason: String,
    },
}

impl Login {
    /// Looks in `config.json` of a folder, and asks the credential helper that it names.
    pub fn find(docker_config: Option<&Path>, registry: &str) -> Result<Self, Error> {
        let anonymous = |reason| Ok(Self::Anonymous { reason });
        let folder = (docker_config.map(PathBuf::from))
            .or_else(|| env::var_os("DOCKER_CONFIG").filter(|it| !it.is_empty()).map(PathBuf::from))
            .or_else(|| Some(dirs::home_dir()?.join(".docker")));
        let Some(path) = folder.map(|folder| folder.join("config.json")) else {
            return anonymous("DOCKER_CONFIG is not set, and there is no home folder".into());
        };
        let invalid = |problem| Err(Error::Configuration { path: path.clone(), problem });
        let config = match fs::read_to_string(&path) {
            Ok(config) => config,
            Err(error) if error.kind() == io::ErrorKind::NotFound => "{}".into(),
            Err(error) => return invalid(error.to_string()),
        };
        // `docker login` files Docker Hub under an address of old.
        let key = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
        match get_credential_from_reader(config.trim_start_matches('\u{feff}').as_bytes(), key) {
            Ok(DockerCredential::UsernamePassword(user, password)) => {
                Ok(Self::Password { user, password })
            }
            Ok(DockerCredential::IdentityToken(_)) => {
                anonymous("Docker has an identity token, and only a password will do".into())
            }
            Err(CredentialRetrievalError::NoCredentialConfigured) => {
                anonymous(format!("{} has none for it, so run docker login", path.display()))
            }
            Err(CredentialRetrievalError::HelperFailure { helper, .. }) => {
                anonymous(format!("{helper} gave none, so run docker login"))
            }
            Err(CredentialRetrievalError::HelperCommunicationError) => {
                anonymous(format!("the credential helper of {} cannot be run", path.display()))
            }
            Err(CredentialRetrievalError::ConfigReadError) => {
                invalid("it is not a Docker configuration".into())
            }
            Err(other) => invalid(format!("the entry for {registry} is unusable: {other}")),
        }
    }

    pub fn sign(&self, request: RequestBuilder) -> RequestBuilder {
        match self {
            Self::Password { user, password } => request.basic_auth(user, Some(password)),
            Self::Anonymous { .. } => request,
        }
    }
}

impl fmt::Display for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Password { user, .. } => write!(f, "check the password and rights of {user:?}"),
            Self::Anonymous { reason } => write!(f, "no credentials were sent: {reason}"),
        }
    }
}
