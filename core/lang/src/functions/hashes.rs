//! Digests of text and of files, UUIDs and password hashes.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::Uuid;
use yuba_value::Value;

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::encodings::to_base64;
use super::failure::{Failure, Outcome};
use super::files::read;
use super::strings::TEXT;

const PATH: &[Param] = &[Param::string("path")];

/// Each step doubles the work, and this one takes seconds.
const HIGHEST_BCRYPT_COST: i64 = 16;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "md5",
        doc: "Gives the MD5 digest of text in hexadecimal.",
        example: (r#"substr(md5("hi"), 0, 8)"#, r#""49f68a5c""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(in_hex::<Md5>(args.string(0))),
    },
    Builtin {
        name: "filemd5",
        doc: "Gives the MD5 digest of a file in hexadecimal.",
        example: (r#"substr(filemd5("hello.txt"), 0, 8)"#, r#""09f7e02f""#),
        params: PATH,
        returns: Returns::STRING,
        run: |args| Ok(in_hex::<Md5>(read(args)?)),
    },
    Builtin {
        name: "sha1",
        doc: "Gives the SHA-1 digest of text in hexadecimal.",
        example: (r#"substr(sha1("hi"), 0, 8)"#, r#""c22b5f91""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(in_hex::<Sha1>(args.string(0))),
    },
    Builtin {
        name: "filesha1",
        doc: "Gives the SHA-1 digest of a file in hexadecimal.",
        example: (r#"substr(filesha1("hello.txt"), 0, 8)"#, r#""1d229271""#),
        params: PATH,
        returns: Returns::STRING,
        run: |args| Ok(in_hex::<Sha1>(read(args)?)),
    },
    Builtin {
        name: "sha256",
        doc: "Gives the SHA-256 digest of text in hexadecimal.",
        example: (r#"substr(sha256("hi"), 0, 8)"#, r#""8f434346""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(in_hex::<Sha256>(args.string(0))),
    },
    Builtin {
        name: "filesha256",
        doc: "Gives the SHA-256 digest of a file in hexadecimal.",
        example: (r#"substr(filesha256("hello.txt"), 0, 8)"#, r#""66a045b4""#),
        params: PATH,
        returns: Returns::STRING,
        run: |args| Ok(in_hex::<Sha256>(read(args)?)),
    },
    Builtin {
        name: "sha512",
        doc: "Gives the SHA-512 digest of text in hexadecimal.",
        example: (r#"substr(sha512("hi"), 0, 8)"#, r#""150a14ed""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(in_hex::<Sha512>(args.string(0))),
    },
    Builtin {
        name: "filesha512",
        doc: "Gives the SHA-512 digest of a file in hexadecimal.",
        example: (r#"substr(filesha512("hello.txt"), 0, 8)"#, r#""c2bad222""#),
        params: PATH,
        returns: Returns::STRING,
        run: |args| Ok(in_hex::<Sha512>(read(args)?)),
    },
    Builtin {
        name: "base64sha256",
        doc: "Gives the SHA-256 digest of text in Base64.",
        example: (r#"substr(base64sha256("hi"), 0, 8)"#, r#""j0NDRmSP""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(in_base64::<Sha256>(args.string(0))),
    },
    Builtin {
        name: "filebase64sha256",
        doc: "Gives the SHA-256 digest of a file in Base64.",
        example: (r#"substr(filebase64sha256("hello.txt"), 0, 8)"#, r#""ZqBFtFIQ""#),
        params: PATH,
        returns: Returns::STRING,
        run: |args| Ok(in_base64::<Sha256>(read(args)?)),
    },
    Builtin {
        name: "base64sha512",
        doc: "Gives the SHA-512 digest of text in Base64.",
        example: (r#"substr(base64sha512("hi"), 0, 8)"#, r#""FQoU7Vvq""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(in_base64::<Sha512>(args.string(0))),
    },
    Builtin {
        name: "filebase64sha512",
        doc: "Gives the SHA-512 digest of a file in Base64.",
        example: (r#"substr(filebase64sha512("hello.txt"), 0, 8)"#, r#""wrrSIjgR""#),
        params: PATH,
        returns: Returns::STRING,
        run: |args| Ok(in_base64::<Sha512>(read(args)?)),
    },
    Builtin {
        name: "bcrypt",
        doc: "Hashes a password with a fresh salt during apply, and so is unknown in a plan.",
        example: (r#"substr(bcrypt("secret", 4), 0, 7)"#, r#""$2a$04$""#),
        params: &[Param::string("password"), Param::number("cost").repeated()],
        returns: Returns::STRING,
        run: |args| if args.world.is_applying { hash_password(args) } else { Ok(args.unknown_until_apply()) },
    },
    Builtin {
        name: "uuid",
        doc: "Draws a random identifier during apply, and so is unknown in a plan.",
        example: ("length(uuid())", "36"),
        params: &[],
        returns: Returns::STRING,
        run: |args| {
            Ok(if args.world.is_applying {
                Value::string(Uuid::from_bytes(random(args)).to_string())
            } else {
                args.unknown_until_apply()
            })
        },
    },
    Builtin {
        name: "uuidv5",
        doc: "Derives a UUID from a name within a namespace: `dns`, `url`, `oid`, `x500` or a UUID.",
        example: (r#"uuidv5("dns", "example.org")"#, r#""aad03681-8b63-5304-89e0-8ca8f49461b5""#),
        params: &[Param::string("namespace"), Param::string("name")],
        returns: Returns::STRING,
        run: uuidv5,
    },
];

fn in_hex<D: Digest>(bytes: impl AsRef<[u8]>) -> Value {
    Value::string(hex::encode(D::digest(bytes)))
}

fn in_base64<D: Digest>(bytes: impl AsRef<[u8]>) -> Value {
    to_base64(&D::digest(bytes))
}

fn random(args: &Args) -> [u8; 16] {
    let mut bytes = [0; 16];
    args.world.machine.fill_random(&mut bytes);
    bytes
}

fn hash_password(args: &Args) -> Outcome<Value> {
    let cost = match (args.len(), args.get(1).map(|_| args.integer(1)).transpose()?) {
        (3.., _) => return Err(Failure::new("takes one or two arguments")),
        (_, None | Some(..4)) => 10,
        (_, Some(cost @ ..=HIGHEST_BCRYPT_COST)) => cost as u32,
        (_, Some(32..)) => return Err(Failure::at(1, "must be at most 31")),
        _ => return Err(Failure::past_limit(format!("`bcrypt` takes a cost of at most {HIGHEST_BCRYPT_COST}."))),
    };
    if args.string(0).len() > 72 {
        return Err(Failure::at(0, "must be at most 72 bytes long"));
    }
    let key: Vec<u8> = args.string(0).bytes().chain([0]).take(72).collect();
    let salt = random(args);
    let hash = bcrypt::bcrypt(cost, salt, &key);
    let encoding = GeneralPurpose::new(&base64::alphabet::BCRYPT, NO_PAD);
    Ok(Value::string(format!("$2a${cost:02}${}{}", encoding.encode(salt), encoding.encode(&hash[..23]))))
}

fn uuidv5(args: &Args) -> Outcome<Value> {
    let namespace = match args.string(0) {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other => Uuid::try_parse(other)
            .map_err(|_| Failure::at(0, "must be dns, url, oid, x500 or a UUID").quoting(other))?,
    };
    let digest = Sha1::new_with_prefix(namespace).chain_update(args.string(1)).finalize();
    Ok(Value::string(uuid::Builder::from_sha1_bytes(std::array::from_fn(|at| digest[at])).into_uuid().to_string()))
}
