//! `rsadecrypt`, with a key in any of the three forms that OpenTofu reads.

use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::BitTest;
use yuba_value::Value;

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::encodings::{base64_argument, from_base64, lossy_text};
use super::failure::{Failure, Outcome};

const KEY_BITS: std::ops::RangeInclusive<usize> = 1024..=16384;

pub(super) static FUNCTIONS: &[Builtin] = &[Builtin {
    name: "rsadecrypt",
    doc: "Decrypts Base64 that was encrypted with RSA and PKCS #1 v1.5 padding.",
    example: (r#"rsadecrypt(file("password.b64"), file("key.pem"))"#, r#""open sesame""#),
    params: &[Param::string("ciphertext"), Param::string("private_key")],
    returns: Returns::STRING,
    run: decrypt,
}];

struct Key {
    modulus: UBig,
    exponent: UBig,
}

impl Key {
    fn new(modulus: &[u8], exponent: &[u8]) -> Option<Key> {
        let key = Key { modulus: UBig::from_be_bytes(modulus), exponent: UBig::from_be_bytes(exponent) };
        (KEY_BITS.contains(&key.modulus.bit_len()) && key.exponent < key.modulus).then_some(key)
    }

    fn from_pem(text: &str) -> Option<Key> {
        let (label, rest) = text.split_once("-----BEGIN ")?.1.split_once("-----")?;
        let bytes = from_base64(&rest.split_once("-----END ")?.0.replace([' ', '\t'], ""))?;
        match label {
            "RSA PRIVATE KEY" => Key::from_pkcs1(&bytes),
            "PRIVATE KEY" => Key::from_pkcs1(pkcs8::PrivateKeyInfo::try_from(&bytes[..]).ok()?.private_key),
            "OPENSSH PRIVATE KEY" => Key::from_openssh(&bytes),
            _ => None,
        }
    }

    fn from_pkcs1(bytes: &[u8]) -> Option<Key> {
        let key = pkcs1::RsaPrivateKey::try_from(bytes).ok()?;
        Key::new(key.modulus.as_bytes(), key.private_exponent.as_bytes())
    }

    fn from_openssh(bytes: &[u8]) -> Option<Key> {
        let ([cipher, _kdf, _kdf_options], rest) = ssh_strings(bytes.strip_prefix(b"openssh-key-v1\0")?)?;
        let ([_public, private], _) = ssh_strings(rest.strip_prefix(&1u32.to_be_bytes())?)?;
        let ([kind, modulus, _public_exponent, exponent], _) = ssh_strings(private.get(8..)?)?;
        (cipher == b"none" && kind == b"ssh-rsa").then(|| Key::new(modulus, exponent))?
    }
}

/// Splits off `N` strings that each start with their length.
fn ssh_strings<const N: usize>(mut rest: &[u8]) -> Option<([&[u8]; N], &[u8])> {
    let mut strings = [&rest[..0]; N];
    for string in &mut strings {
        let (length, after) = rest.split_first_chunk()?;
        (*string, rest) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    }
    Some((strings, rest))
}

fn decrypt(args: &Args) -> Outcome<Value> {
    let ciphertext = UBig::from_be_bytes(&base64_argument(args, 0)?);
    let key = Key::from_pem(args.string(1)).ok_or_else(|| {
        Failure::at(1, "is not an RSA private key of 1024 to 16384 bits")
            .help("Give the key in PEM form, with no passphrase.")
    })?;
    let mismatch = || Failure::at(0, "was not encrypted for this key");
    if ciphertext >= key.modulus {
        return Err(mismatch());
    }
    let key_length = key.modulus.bit_len().div_ceil(8);
    let padded = ConstDivisor::new(key.modulus).reduce(ciphertext).pow(&key.exponent).residue().to_be_bytes();
    // The block is 0, 2, at least eight other bytes, 0, and the message. Its first zero is lost in the number.
    let is_well_formed = padded.len() + 1 == key_length && padded[0] == 2;
    let end =
        padded.iter().position(|byte| *byte == 0).filter(|end| is_well_formed && *end > 8).ok_or_else(mismatch)?;
    Ok(lossy_text(&padded[end + 1..]))
}
