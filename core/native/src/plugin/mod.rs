//! Real providers and state stores, which are separate programs that speak plugin protocol 5 or 6 over gRPC.

mod cache;
mod catalog;
mod find;
pub mod installed;
mod link;
mod log;
mod process;
mod provider;
mod secrets;
mod server;
mod store;
mod translate;
mod wire;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use async_trait::async_trait;
use yuba_engine::provider::{Provider, Providers};
use yuba_engine::{ProviderSource, VersionConstraints};
use yuba_lang::{Diagnostic, Folder};

use cache::CacheFile;
use catalog::Catalog;
pub use find::Plugins;
pub use installed::lock_file::LOCK_FILE;
use provider::RealProvider;
use server::{Host, Server};
pub use store::PluginStores;

pub struct RealProviders {
    plugins: Plugins,
    interrupt: Arc<AtomicBool>,
    /// Made when first needed, so that a run without providers starts no thread.
    host: OnceCell<Result<Rc<Host>, Diagnostic>>,
    catalogs: RefCell<BTreeMap<PathBuf, Rc<Catalog>>>,
}

impl RealProviders {
    /// Once `interrupt` is set, running providers are asked to stop what they are doing.
    pub fn new(plugins: Plugins, interrupt: Arc<AtomicBool>) -> RealProviders {
        RealProviders { plugins, interrupt, host: OnceCell::new(), catalogs: RefCell::default() }
    }

    /// Starts `server` only if the schemas are not at hand, or if the provider must be asked for them in any case.
    async fn catalog(&self, server: &Server, program: &Path) -> Result<Rc<Catalog>, Diagnostic> {
        if let Some(known) = self.catalogs.borrow().get(program) {
            return Ok(known.clone());
        }
        let file = CacheFile::of(program);
        let (protocol, offer) = match file.as_ref().and_then(CacheFile::read) {
            Some(cached) => cached,
            None => fetch_schemas(server, file).await?,
        };
        let catalog = Catalog::new(protocol, offer).map_err(|why| server.unreadable("a schema", why))?;
        let catalog = Rc::new(catalog);
        if catalog.abilities.is_schema_call_optional {
            self.catalogs.borrow_mut().insert(program.to_owned(), catalog.clone());
        }
        Ok(catalog)
    }
}

async fn fetch_schemas(
    server: &Server,
    file: Option<CacheFile>,
) -> Result<(wire::Protocol, wire::schema::Offer), Diagnostic> {
    let (protocol, mut offer) = server.offer::<wire::schema::Offer>().await?;
    let problems = translate::problems(std::mem::take(&mut offer.complaints));
    if let Some(error) = problems.into_iter().map(|problem| problem.diagnostic).find(Diagnostic::is_error) {
        let detail = format!("The provider {} says: {}\n{}", server.name, error.summary, error.detail);
        return Err(Diagnostic::error("Cannot get the provider's schemas").detail(detail.trim_end()));
    }
    if let Some(file) = file.filter(|_| offer.abilities.as_ref().is_some_and(|it| it.is_schema_call_optional)) {
        file.write(protocol, &offer).ok();
    }
    Ok((protocol, offer))
}

#[async_trait(?Send)]
impl Providers for RealProviders {
    async fn start(
        &self,
        folder: &Folder,
        source: &ProviderSource,
        versions: &VersionConstraints,
    ) -> Result<Rc<dyn Provider>, Diagnostic> {
        let find::Found { program, version, .. } = self.plugins.find(folder, source, versions)?;
        let host = self.host.get_or_init(|| Host::for_providers(self.interrupt.clone()).map(Rc::new)).clone()?;
        let server = Server::new(host, source.to_string(), program.clone());
        let catalog = self.catalog(&server, &program).await?;
        Ok(Rc::new(RealProvider { server, catalog, version }))
    }
}
