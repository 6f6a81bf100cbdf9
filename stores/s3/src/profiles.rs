//! The shared configuration and credentials files, and the profile chosen from them.

use std::io::ErrorKind;

use aws_config::profile::{self, ProfileSet};
use aws_runtime::env_config::file::{EnvConfigFileKind as Kind, EnvConfigFiles};
use aws_types::os_shim_internal::{Env, Fs};
use yuba_store::{Config, Error, Result};

use crate::arguments::{read_file, text, text_or_variable, texts, variable};
use crate::endpoint::Endpoint;
use crate::failure;

pub struct Profiles {
    pub name: String,
    contents: Vec<(Kind, String)>,
    parsed: ProfileSet,
}

impl Profiles {
    pub async fn read(config: &Config) -> Result<Self> {
        let configs = texts(config, "shared_config_files").unwrap_or_else(|| {
            vec![variable(&["AWS_SHARED_CONFIG_FILE", "AWS_CONFIG_FILE"]).unwrap_or("~/.aws/config".into())]
        });
        let credentials = texts(config, "shared_credentials_files").unwrap_or_else(|| {
            let path = variable(&["AWS_SHARED_CREDENTIALS_FILE"]).or_else(|| text(config, "shared_credentials_file"));
            vec![path.unwrap_or("~/.aws/credentials".into())]
        });
        let chosen = text_or_variable(config, "profile", &["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]);
        let name = chosen.clone().unwrap_or("default".into());

        let mut contents = Vec::new();
        let mut parsed = ProfileSet::default();
        for (kind, paths) in [(Kind::Config, &configs), (Kind::Credentials, &credentials)] {
            for path in paths {
                let unreadable = |cause| Error::failed(format!("Cannot read {path}: {cause}."));
                match read_file(path) {
                    Ok(content) => contents.push((kind, content)),
                    Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => continue,
                    Err(error) => return Err(unreadable(error.to_string())),
                }
                // Parsing after each file tells which one is at fault.
                parsed = profile::load(&Fs::real(), &Env::real(), &files(&contents), Some(name.clone().into()))
                    .await
                    .map_err(|error| unreadable(failure::cause(&error)))?;
            }
        }
        // Going on would use whichever credentials come next, perhaps those of another account.
        if chosen.is_some() && parsed.get_profile(&name).is_none() {
            let paths = [configs, credentials].concat().join(" or ");
            return Err(Error::argument("profile", format!("(or AWS_PROFILE) is {name:?}, which is not in {paths}")));
        }
        Ok(Self { name, contents, parsed })
    }

    /// A setting of the chosen profile.
    pub fn setting(&self, name: &str) -> Option<String> {
        self.parsed.get(name).map(str::to_owned)
    }

    pub fn files(&self) -> EnvConfigFiles {
        files(&self.contents)
    }

    /// The SDK assumes a profile's role with an STS client of its own, whose endpoint only the files can set.
    pub fn files_with_sts(&self, endpoint: Option<&Endpoint>) -> EnvConfigFiles {
        let mut contents = self.contents.clone();
        if let (Some(endpoint), Some(_)) = (endpoint, self.parsed.get_profile(&self.name)) {
            contents.push((Kind::Config, format!("[services yuba]\nsts =\n  endpoint_url = {}\n", endpoint.url())));
            contents.push((Kind::Credentials, format!("[{}]\nservices = yuba\n", self.name)));
        }
        files(&contents)
    }
}

fn files(contents: &[(Kind, String)]) -> EnvConfigFiles {
    // The builder panics when it is given no file at all.
    let empty = EnvConfigFiles::builder().with_contents(Kind::Config, "");
    contents.iter().fold(empty, |files, (kind, content)| files.with_contents(*kind, content)).build()
}
