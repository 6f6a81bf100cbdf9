//! Where the files of packs come from.

use std::collections::BTreeMap;

use async_trait::async_trait;

/// The folder `static/packs`, or something laid out like it.
#[async_trait(?Send)]
pub trait Packs {
    /// The file at a path such as `hashicorp/aws/index.pack`, or `None` when there is no such file.
    /// An error says why it could not be fetched; the file is then asked for again by the next run.
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String>;
}

/// Files of packs, by path.
#[derive(Clone, Debug, Default)]
pub struct MemoryPacks(pub BTreeMap<String, Vec<u8>>);

#[async_trait(?Send)]
impl Packs for MemoryPacks {
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(self.0.get(path).cloned())
    }
}

/// The packs that were in `static/packs` when this program was built.
#[cfg(feature = "embedded-packs")]
pub fn embedded_packs() -> std::rc::Rc<dyn Packs> {
    struct Embedded(include_dir::Dir<'static>);

    #[async_trait(?Send)]
    impl Packs for Embedded {
        async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
            Ok(self.0.get_file(path).map(|file| file.contents().to_vec()))
        }
    }

    std::rc::Rc::new(Embedded(include_dir::include_dir!("$CARGO_MANIFEST_DIR/../../static/packs")))
}
