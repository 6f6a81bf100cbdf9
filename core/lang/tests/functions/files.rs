//! Files, patterns, templates and keys.

use crate::world::Setting;

const TREE: Setting = Setting {
    files: &[
        ("tree/a.txt", b"a"),
        ("tree/.hidden", b""),
        ("tree/b.bin", b"\xff"),
        ("tree/sub/c.txt", b""),
        ("tree/sub/deep/d.txt", b""),
        ("count.tftpl", br#"${n}%{ if n > 0 },${templatefile("count.tftpl", { n = n - 1 })}%{ endif }"#),
        ("outer.tftpl", br#"[${templatefile("hello.tftpl", { name = name })}]"#),
        ("twice.tftpl", br#"${templatefile("twice.tftpl", {})}${templatefile("twice.tftpl", {})}"#),
        ("typo.tftpl", b"first\n${nmae}"),
    ],
    is_applying: false,
};

#[test]
fn fileset_follows_its_pattern() {
    for (pattern, found) in [
        ("*", r#"[".hidden","a.txt","b.bin"]"#),
        ("**/*.txt", r#"["a.txt","sub/c.txt","sub/deep/d.txt"]"#),
        ("sub/**", r#"["sub/c.txt","sub/deep/d.txt"]"#),
        ("{a,sub/c}.tx?", r#"["a.txt","sub/c.txt"]"#),
        ("[!a.]*", r#"["b.bin"]"#),
        ("../*.txt", r#"["../hello.txt"]"#),
        ("none/*", "[]"),
    ] {
        assert_eq!(TREE.json(&format!(r#"fileset("tree", "{pattern}")"#)), found, "{pattern}");
    }
    assert!(TREE.error(r#"fileset("tree", "[a")"#).contains("not a valid pattern"));
}

#[test]
fn only_files_are_read_and_only_text_as_text() {
    assert_eq!(TREE.json(r#"filebase64("tree/b.bin")"#), r#""/w==""#);
    assert!(TREE.error(r#"file("tree/b.bin")"#).contains("not UTF-8"));
    assert!(TREE.error(r#"fileexists("tree")"#).contains("not a file"));
    assert!(TREE.error(r#"file("./tree/../gone")"#).contains("names no file: gone."));
}

#[test]
fn templates_nest_and_report_their_own_lines() {
    assert_eq!(TREE.json(r#"templatefile("outer.tftpl", { name = 1 })"#), r#""[Hello, 1\n]""#);
    assert_eq!(TREE.json(r#"templatefile("count.tftpl", { n = 3 })"#), r#""3,2,1,0""#);
    let error = TREE.error(r#"templatefile("typo.tftpl", { name = 1 })"#);
    assert!(error.starts_with("main.tf:1:") && error.ends_with("Did you mean `name`?"), "{error}");
    let errors = TREE.evaluate(r#"templatefile("typo.tftpl", { name = 1 })"#).unwrap_err();
    assert_eq!(errors[0].labels[0].0.to_string(), "typo.tftpl:2");
}

#[test]
fn endless_templates_are_stopped() {
    assert!(TREE.error(r#"templatefile("twice.tftpl", {})"#).contains("limit"));
    assert_eq!(TREE.json(r#"templatefile("count.tftpl", { n = 1 })"#), r#""1,0""#);
}

#[test]
fn rsadecrypt_reads_each_form_of_key() {
    for key in ["key.pem", "key-pkcs8.pem", "key-openssh.pem"] {
        assert_eq!(TREE.json(&format!(r#"rsadecrypt(file("password.b64"), file("{key}"))"#)), r#""open sesame""#);
    }
    assert!(TREE.error(r#"rsadecrypt("aGk=", file("key.pem"))"#).contains("not encrypted for this key"));
}
