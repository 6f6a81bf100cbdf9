//! The types that are simulated from probing alone, which are the ones that show how good probing is.

use yuba_engine::{BlockSchema, Mode, ProviderSource};
use yuba_lang::Diagnostic;
use yuba_value::Str;

use super::SimProviders;
use crate::behaviour;

/// Behaviour that these bring belongs to the whole provider.
const SHARED: [&str; 3] = ["region", "tags", "tags_all"];

impl SimProviders {
    /// The resource types that have neither overrides nor hand-written behaviour of their own.
    pub async fn untouched_types(&self, source: &ProviderSource) -> Result<Vec<Str>, Diagnostic> {
        let pack = self.library.pack(source).await?;
        let mut found = Vec::new();
        for ty in pack.type_names(Mode::Managed) {
            let Some(model) = pack.model(Mode::Managed, &ty).await? else { continue };
            let mut shared = model.schema.block.attributes.clone();
            shared.retain(|name, _| SHARED.contains(&name.as_str()));
            let count = |ty, block| behaviour::of(source, Mode::Managed, ty, block).len();
            let shared = BlockSchema::new(shared, Default::default());
            if !model.facts.overridden && count(&ty, &model.schema.block) == count("", &shared) {
                found.push(ty);
            }
        }
        Ok(found)
    }
}
