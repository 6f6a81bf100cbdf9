//! The simulated providers: one generic provider runs any pack against the cloud.

mod find;
mod generic;
mod invent;
mod objects;
mod plan;
mod tamper;
mod untouched;
mod validate;
mod work;

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use yuba_engine::provider::{Provider, Providers};
use yuba_engine::{ProviderSource, VersionConstraints};
use yuba_lang::{Diagnostic, Folder};

use crate::pack::Library;
use crate::stores::relative_to;
use crate::{Cloud, Packs};
use generic::Generic;
pub(crate) use objects::key_of;

/// [`SimProviders::tamper`] carries out `sim set`, `sim rm` and `sim fail`.
pub struct SimProviders {
    pub(crate) library: Library,
    cloud: Rc<RefCell<Cloud>>,
    root: String,
}

impl SimProviders {
    /// Units are named by their way from `root`, the absolute path of the folder that the cloud belongs to.
    pub fn new(packs: Rc<dyn Packs>, cloud: Rc<RefCell<Cloud>>, root: &str) -> SimProviders {
        SimProviders { library: Library::new(packs), cloud, root: root.into() }
    }
}

#[async_trait(?Send)]
impl Providers for SimProviders {
    /// There is one pack for each provider, so it serves whichever version is asked for.
    async fn start(
        &self,
        folder: &Folder,
        source: &ProviderSource,
        _versions: &VersionConstraints,
    ) -> Result<Rc<dyn Provider>, Diagnostic> {
        let unit = relative_to(&self.root, &folder.path).into();
        Ok(Rc::new(Generic::new(self.library.pack(source).await?, self.cloud.clone(), unit, folder.clone())))
    }
}
