//! What can be checked without a browser. The rest is in `tests/browser`.

mod history;
mod project;
