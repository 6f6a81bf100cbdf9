//! Arithmetic on clean, absolute paths.

/// The way from the folder `from` to `to`.
pub fn relative(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let way: Vec<_> = from[shared..].iter().map(|_| "..").chain(to[shared..].iter().copied()).collect();
    if way.is_empty() { ".".into() } else { way.join("/") }
}

pub fn join(folder: &str, path: &str) -> String {
    yuba_lang::clean_path(&if path.starts_with('/') { path.into() } else { format!("{folder}/{path}") })
}

pub fn parent(path: &str) -> String {
    join(path, "..")
}

/// `folder` itself, then each folder above it.
pub fn upwards(folder: &str) -> impl Iterator<Item = String> {
    std::iter::successors(Some(folder.to_owned()), |folder| (folder != "/").then(|| parent(folder)))
}
