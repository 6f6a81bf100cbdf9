//! The password file, whose lines are `HOST:PORT:DATABASE:USER:PASSWORD`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::variable;

/// The first line that matches. A file that others may read is passed over, as by every PostgreSQL client.
pub fn password(host: &str, port: u16, database: &str, user: &str) -> Option<String> {
    let path = variable("PGPASSFILE").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".pgpass")))?;
    if fs::metadata(&path).ok()?.permissions().mode() & 0o077 != 0 {
        return None;
    }
    let bytes = fs::read(path).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let fits = |field: &str, wanted: &str| field == "*" || field == wanted;
    text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with('#')).find_map(|line| {
        let [its_host, its_port, its_database, its_user, password] = fields(line).try_into().ok()?;
        let same_host = fits(&its_host, host) || (its_host == "localhost" && host.starts_with('/'));
        let same_login = fits(&its_database, database) && fits(&its_user, user);
        (same_host && fits(&its_port, &port.to_string()) && same_login).then_some(password)
    })
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut letters) = (Vec::new(), String::new(), line.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => field.extend(letters.next()),
            ':' => fields.push(std::mem::take(&mut field)),
            _ => field.push(letter),
        }
    }
    fields.push(field);
    fields
}
