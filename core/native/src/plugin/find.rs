//! Chooses the program that serves a provider, as `tofu init` would, from what is on this machine.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use yuba_engine::{ProviderSource, Version, VersionConstraints};
use yuba_lang::{Diagnostic, Folder};

use super::installed::cli_config::{CliConfig, implied_folders};
use super::installed::hash;
use super::installed::lock_file::{self, LOCK_FILE, Lock};
use super::installed::mirror::{Mirror, Package, platform, program_in};
use crate::data_folder::DataFolder;
use crate::disk;
use crate::machine::setting;

pub struct Plugins {
    /// What `init -plugin-dir` was given. It also serves each unit of a stack that was given nothing itself.
    folders: Vec<PathBuf>,
    /// The current folder before `-chdir`.
    started_in: PathBuf,
    cli_config: OnceCell<Result<CliConfig, Diagnostic>>,
}

pub struct Found {
    pub program: PathBuf,
    /// One that `dev_overrides` names has none.
    pub version: Option<Version>,
    /// Its hash, if the lock file has only hashes of zip archives, which say nothing of a folder.
    pub unchecked_hash: Option<String>,
}

/// One provider of one root module.
struct Request<'a> {
    root: &'a Path,
    source: &'a ProviderSource,
    versions: &'a VersionConstraints,
    lock: Option<Lock>,
}

impl Plugins {
    pub fn new(folders: Vec<PathBuf>, started_in: PathBuf) -> Plugins {
        Plugins { folders, started_in, cli_config: OnceCell::new() }
    }

    /// The program to run for `source` in the root module at `folder`.
    pub fn find(
        &self,
        folder: &Folder,
        source: &ProviderSource,
        versions: &VersionConstraints,
    ) -> Result<Found, Diagnostic> {
        let found = self.choose(folder, source, versions)?;
        match &found.unchecked_hash {
            Some(hash) if !DataFolder::of(folder.path.as_ref()).accepted_hashes()?.contains(hash) => {
                Err(Diagnostic::error("Provider not verified")
                    .detail(format!(
                        "For {source}, {} has only hashes of zip archives. They cannot vouch for {}.",
                        folder.display(LOCK_FILE),
                        disk::shown(&found.program)
                    ))
                    .help(format!("To trust it as it is now, run `yuba init` or `tofu init` in `{}`.", folder.label)))
            }
            _ => Ok(found),
        }
    }

    /// As [`Plugins::find`], but leaves to the caller a package that the lock file cannot vouch for.
    pub fn choose(
        &self,
        folder: &Folder,
        source: &ProviderSource,
        versions: &VersionConstraints,
    ) -> Result<Found, Diagnostic> {
        if setting("TF_REATTACH_PROVIDERS").is_some() {
            return Err(Diagnostic::error("Cannot attach to a running provider")
                .detail("TF_REATTACH_PROVIDERS is set, but Yuba only uses providers that it starts.")
                .help("Unset it. `dev_overrides` in the CLI configuration runs a build of your own."));
        }
        // As in OpenTofu, a broken CLI configuration stops only what cannot do without it.
        if let Some(place) = self.cli_config().ok().and_then(|config| config.overrides.get(source)) {
            return Ok(Found { program: program_in(place, source)?, version: None, unchecked_hash: None });
        }
        let root = Path::new(&folder.path);
        let request = Request { root, source, versions, lock: lock_file::read(&root.join(LOCK_FILE), source)? };
        request.check_locked_version()?;
        let package = self.package(&request)?;
        let program = program_in(&package.path, source)?;
        Ok(Found { program, unchecked_hash: request.check_hash(&package)?, version: Some(package.version) })
    }

    /// Where a store's plugin may lie: the folders of `-plugin-dir`, then the user's usual ones.
    pub fn store_folders(&self, folder: &Folder) -> Result<Vec<PathBuf>, Diagnostic> {
        let root = Path::new(&folder.path);
        let home = std::env::home_dir().unwrap_or_default();
        let usual = implied_folders(&self.started_in, &home).into_iter();
        let usual = usual.filter(|folder| folder.is_dir() || folder.starts_with(home.join(".terraform.d")));
        Ok(self.given_folders(&DataFolder::of(root), root)?.into_iter().chain(usual).collect())
    }

    fn given_folders(&self, data: &DataFolder, root: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        let own = Vec::from_iter(data.plugin_folders()?.iter().map(|folder| root.join(folder)));
        Ok(if own.is_empty() { self.folders.clone() } else { own })
    }

    fn package(&self, request: &Request) -> Result<Package, Diagnostic> {
        let data = DataFolder::of(request.root);
        let installed = [Mirror::open(data.installed_providers())];
        // `tofu plan` runs what `tofu init` installed, but with no lock `tofu init` would choose anew.
        match request.newest_in(&installed) {
            Some(package) if request.lock.is_some() => Ok(package),
            fallback => {
                let mirrors = self.mirrors(&data, request.root)?;
                request
                    .newest_in(&mirrors)
                    .or(fallback)
                    .ok_or_else(|| request.missing(&[&mirrors[..], &installed].concat()))
            }
        }
    }

    fn mirrors(&self, data: &DataFolder, root: &Path) -> Result<Vec<Mirror>, Diagnostic> {
        match self.given_folders(data, root)? {
            none if none.is_empty() => Ok(self.cli_config()?.mirrors.clone()),
            folders => Ok(folders.into_iter().map(Mirror::open).collect()),
        }
    }

    fn cli_config(&self) -> Result<&CliConfig, Diagnostic> {
        self.cli_config.get_or_init(|| CliConfig::read(&self.started_in)).as_ref().map_err(Clone::clone)
    }
}

impl Request<'_> {
    /// Of equal versions, the first.
    fn newest_in(&self, mirrors: &[Mirror]) -> Option<Package> {
        let fits = |package: &Package| match &self.lock {
            Some(lock) => lock.version == package.version,
            None => self.versions.allows(&package.version),
        };
        self.packages_in(mirrors).filter(fits).min_by(|a, b| b.version.cmp(&a.version))
    }

    fn packages_in(&self, mirrors: &[Mirror]) -> impl Iterator<Item = Package> {
        mirrors.iter().filter(|mirror| mirror.serves(self.source)).flat_map(|mirror| mirror.packages(self.source))
    }

    fn check_locked_version(&self) -> Result<(), Diagnostic> {
        let Request { source, versions, .. } = self;
        match &self.lock {
            Some(Lock { version, .. }) if !versions.is_empty() && !versions.allows(version) => {
                Err(Diagnostic::error("Locked provider version not allowed")
                    .detail(format!(
                        "{} locks {source} at {version}, but the configuration needs `{versions}`.",
                        self.lock_file()
                    ))
                    .help("Run `tofu init -upgrade`, or delete the provider's block from the lock file."))
            }
            _ => Ok(()),
        }
    }

    /// Gives the package's hash if the lock file can neither confirm nor refute it.
    fn check_hash(&self, package: &Package) -> Result<Option<String>, Diagnostic> {
        let hashes = self.lock.as_ref().map_or(&[][..], |lock| &lock.hashes);
        let has = |scheme| hashes.iter().any(|hash| hash.starts_with(scheme));
        if !has("h1:") {
            return has("zh:").then(|| hash::of_package(&package.path)).transpose();
        }
        if hashes.contains(&hash::of_package(&package.path)?) {
            return Ok(None);
        }
        let (place, source, lock_file) = (disk::shown(&package.path), self.source, self.lock_file());
        Err(Diagnostic::error("Provider does not match the lock file")
            .detail(format!("{place} has none of the hashes that {lock_file} records for {source}."))
            .help(format!(
                "If the package has changed, install it again with `tofu init`. If the lock file was made on another \
                 platform, run `tofu providers lock -platform={}`.",
                platform()
            )))
    }

    fn missing(&self, searched: &[Mirror]) -> Diagnostic {
        let Request { source, versions, .. } = self;
        let wanted = match &self.lock {
            Some(lock) => format!("{source} {}, which {} selects,", lock.version, self.lock_file()),
            None if versions.is_empty() => source.to_string(),
            None => format!("{source} `{versions}`"),
        };
        let describe = |mirror: &Mirror| match (mirror.path.is_dir(), mirror.serves(source)) {
            (false, _) => format!("{} (no such folder)", disk::shown(&mirror.path)),
            (_, false) => format!("{} (ruled out by `include` or `exclude`)", disk::shown(&mirror.path)),
            _ => disk::shown(&mirror.path),
        };
        let places = Vec::from_iter(searched.iter().map(describe)).join(", ");
        let others = BTreeSet::from_iter(self.packages_in(searched).map(|package| package.version));
        let others = match Vec::from_iter(others.iter().map(Version::to_string)).join(", ") {
            none if none.is_empty() => none,
            list => format!(" Other versions are there: {list}."),
        };
        Diagnostic::error("Provider not installed").detail(format!("{wanted} is not in {places}.{others}")).help(
            format!(
                "Yuba downloads no providers. Run `tofu init`, or unpack it into DIR/{source}/VERSION/{} and run \
             `yuba init -plugin-dir=DIR`. `-simulate` needs none for aws, random, null, local, tls and time.",
                platform()
            ),
        )
    }

    fn lock_file(&self) -> String {
        disk::shown(&self.root.join(LOCK_FILE))
    }
}
