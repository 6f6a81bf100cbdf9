//! Text in the shape of PEM that says that it is simulated. It holds no key, only what later steps read back.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use sha1::{Digest, Sha1};
use yuba_value::Value;

use crate::behaviour::Draft;
use crate::seed::Seed;

/// Is Base64 itself, as is each line below it.
const NOTICE: &str = "SIMULATED+BY+YUBA+AND+NOT+REAL+KEY+MATERIAL+";
const ALGORITHMS: [&str; 3] = ["RSA", "ECDSA", "ED25519"];

pub(super) struct Key {
    pub algorithm: &'static str,
    /// Stands for the key: all that is derived from it comes from this line.
    line: String,
}

pub(super) fn block(label: &str, line: &str) -> Value {
    Value::string(format!("-----BEGIN {label}-----\n{NOTICE}\n{line}\n-----END {label}-----\n"))
}

pub(super) fn line(seed: Seed) -> String {
    BASE64_STANDARD.encode(seed.array::<48>())
}

/// The label of the first block.
pub(super) fn label(pem: &str) -> Option<&str> {
    Some(pem.split_once("-----BEGIN ")?.1.split_once("-----")?.0)
}

/// Of the first simulated block, below its notice.
pub(super) fn own_lines(pem: &str) -> impl Iterator<Item = &str> {
    pem.lines().skip_while(|line| *line != NOTICE).skip(1).take_while(|line| !line.starts_with("-----"))
}

pub(super) fn sha1(text: &str) -> Value {
    Value::string(hex::encode(Sha1::digest(text)))
}

impl Key {
    pub fn new(algorithm: &str, seed: Seed) -> Key {
        let algorithm = ALGORITHMS.into_iter().find(|known| *known == algorithm).unwrap_or("RSA");
        Key { algorithm, line: format!("{algorithm:+<8}{}", BASE64_STANDARD.encode(seed.array::<42>())) }
    }

    /// A real key is not parsed: its label tells the algorithm, if anything does.
    pub fn read(pem: &str) -> Option<Key> {
        let label = label(pem).filter(|label| label.ends_with("PRIVATE KEY"))?;
        let own = own_lines(pem).next().and_then(|line| {
            Some(Key { algorithm: ALGORITHMS.into_iter().find(|name| line.starts_with(name))?, line: line.into() })
        });
        let algorithm = if label.starts_with("EC ") { "ECDSA" } else { "RSA" };
        own.or_else(|| Some(Key::new(algorithm, Seed::new(0).of(pem))))
    }

    pub fn set_private(&self, object: &mut Draft) {
        let label = match self.algorithm {
            "RSA" => "RSA PRIVATE KEY",
            "ECDSA" => "EC PRIVATE KEY",
            _ => "PRIVATE KEY",
        };
        object.resolve("private_key_pem", block(label, &self.line));
        object.resolve("private_key_pem_pkcs8", block("PRIVATE KEY", &self.line));
        object.resolve("private_key_openssh", block("OPENSSH PRIVATE KEY", &self.line));
    }

    pub fn set_public(&self, object: &mut Draft) {
        let seed = Seed::new(0).of(&self.line);
        let kind = match self.algorithm {
            "RSA" => "ssh-rsa",
            "ECDSA" => "ecdsa-sha2-nistp256",
            _ => "ssh-ed25519",
        };
        let md5 = seed.of("md5").array::<16>().map(|byte| format!("{byte:02x}")).join(":");
        let sha256 = BASE64_STANDARD_NO_PAD.encode(seed.of("sha256").array::<32>());
        object.resolve("id", sha1(&line(seed)));
        object.resolve("algorithm", self.algorithm);
        object.resolve("public_key_pem", block("PUBLIC KEY", &line(seed)));
        object.resolve("public_key_openssh", Value::string(format!("{kind} {NOTICE}{}\n", line(seed))));
        object.resolve("public_key_fingerprint_md5", Value::string(md5));
        object.resolve("public_key_fingerprint_sha256", Value::string(format!("SHA256:{sha256}")));
    }
}
