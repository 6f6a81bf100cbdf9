//! Why a store's call failed.

use std::fmt::{self, Display};
use std::io;

use crate::Holder;

/// What a store's methods answer.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a store's call failed. The user reads it, so it must not quote a credential from the environment or a part of
/// one: the library only knows the whole values of sensitive arguments.
#[derive(Debug)]
pub enum Error {
    /// Someone holds the lock; this says who, if the store knows. It is the one error that `-lock-timeout` waits out.
    ///
    /// The user is told to `force-unlock` the holder's id. For a lock that has no id, put a few words that describe it
    /// in `id`, and a sentence on how to end it in `info`, which is then shown instead.
    Locked(Option<Box<Holder>>),
    /// An argument's value cannot be used.
    Argument {
        /// The argument; `object.member` for a member of an object.
        name: String,
        /// Continues a sentence that begins with the name, such as "must not be empty".
        problem: String,
    },
    /// Anything else.
    Failed(String),
}

impl Error {
    /// An [`Error::Failed`].
    pub fn failed(why: impl Display) -> Error {
        Error::Failed(why.to_string())
    }

    /// An [`Error::Argument`].
    pub fn argument(name: impl Display, problem: impl Display) -> Error {
        Error::Argument { name: name.to_string(), problem: problem.to_string() }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Locked(Some(holder)) => {
                let Holder { who, created, operation, id, .. } = &**holder;
                write!(f, "{who} has held the lock since {created}, for {operation} (lock {id})")
            }
            Error::Locked(None) => f.write_str("Another run holds the lock"),
            Error::Argument { name, problem } => write!(f, "`{name}` {problem}"),
            Error::Failed(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::failed(error)
    }
}
