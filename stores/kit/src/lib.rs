//! Write a state store for Yuba as one trait.
//!
//! Implement [`Store`], call [`serve`] from `main`, and name the program `yuba-store-NAME`: `backend "NAME"` then
//! starts it. `yuba store check` holds it to the contract that the trait's methods describe.
//!
//! The library speaks the plugin protocol, checks arguments against the schema, joins and splits chunks, makes up
//! lock ids, turns a panic into an error, and blanks the values of sensitive arguments out of errors.

#![warn(missing_docs)]

mod argument;
mod config;
mod error;
mod holder;
mod server;
#[doc(hidden)]
pub mod wire;

pub use argument::Argument;
pub use config::Config;
pub use error::{Error, Result};
pub use holder::Holder;
pub use server::serve;

/// Keeps one state for each workspace. Write the methods as `async fn`.
///
/// They run on a single-threaded tokio runtime, and may overlap. Once begun, a call runs to its end even if the client
/// goes away. Other processes, on other machines too, use the same states at the same time.
///
/// A workspace's name is never empty, but may hold any character. It must stay a name in paths, keys, URLs and SQL.
pub trait Store: Sized + Send + Sync + 'static {
    /// The arguments that its block takes.
    fn arguments() -> Vec<Argument>;

    /// Checks the arguments' values, and contacts nothing that it need not. Their types are already checked, and the
    /// required ones are set. An argument about locking that the store cannot honour must be an error.
    fn open(config: Config) -> impl Future<Output = Result<Self>> + Send;

    /// Where the states are, such as `s3://bucket/key`. It appears in messages, so it holds no credentials.
    /// Two configurations give the same place exactly when they mean the same states.
    fn place(&self) -> String;

    /// The bytes last written, or `None` when there is no state. A failure must never read as `None`.
    fn read(&self, workspace: &str) -> impl Future<Output = Result<Option<Vec<u8>>>> + Send;

    /// Replaces the state whole or not at all, even if the process is killed. It is durable once this returns.
    fn write(&self, workspace: &str, bytes: Vec<u8>) -> impl Future<Output = Result<()>> + Send;

    /// Takes the workspace's lock under the id `holder.id`, whether or not it has a state.
    /// If anyone holds it, this process included, answers [`Error::Locked`] without waiting.
    fn lock(&self, workspace: &str, holder: &Holder) -> impl Future<Output = Result<()>> + Send;

    /// Releases the lock if its id is `id`; otherwise that is an error, and the lock stays.
    /// `yuba force-unlock` calls this in a process that never took the lock.
    fn unlock(&self, workspace: &str, id: &str) -> impl Future<Output = Result<()>> + Send;

    /// The workspaces that have a state, in any order. The library adds `default`.
    fn list(&self) -> impl Future<Output = Result<Vec<String>>> + Send;

    /// Removes the workspace's state, so that it is no longer listed. The caller may hold its lock.
    fn delete(&self, workspace: &str) -> impl Future<Output = Result<()>> + Send;
}
