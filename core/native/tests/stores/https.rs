//! The `http` store over TLS, with certificates that the tls provider makes.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use crate::kind::backend_block;
use crate::mirror::initialised;
use crate::project::{GREETING, Project};

const CERTIFICATES: &str = r#"
resource "tls_private_key" "of" {
  for_each    = toset(["authority", "server", "client"])
  algorithm   = "ECDSA"
  ecdsa_curve = "P256"
}
resource "tls_self_signed_cert" "authority" {
  private_key_pem       = tls_private_key.of["authority"].private_key_pem
  is_ca_certificate     = true
  validity_period_hours = 24
  allowed_uses          = ["cert_signing"]
  subject { common_name = "authority" }
}
resource "tls_cert_request" "of" {
  for_each        = toset(["server", "client"])
  private_key_pem = tls_private_key.of[each.key].private_key_pem
  ip_addresses    = ["127.0.0.1"]
  subject { common_name = each.key }
}
resource "tls_locally_signed_cert" "of" {
  for_each              = tls_cert_request.of
  cert_request_pem      = each.value.cert_request_pem
  ca_cert_pem           = tls_self_signed_cert.authority.cert_pem
  ca_private_key_pem    = tls_private_key.of["authority"].private_key_pem
  validity_period_hours = 24
  allowed_uses          = ["digital_signature", "${each.key}_auth"]
}
output "pem" {
  sensitive = true
  value = merge(
    { authority = tls_self_signed_cert.authority.cert_pem },
    { for name, signed in tls_locally_signed_cert.of : name => signed.cert_pem },
    { for name, key in tls_private_key.of : "${name}_key" => key.private_key_pem },
  )
}
"#;

/// Gives every request the same response. Answers the server's URL.
fn serve(config: ServerConfig, response: String) -> String {
    let (listener, config) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(config));
    let url = format!("https://{}/state", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            if BufReader::new(&mut stream).lines().map_while(Result::ok).any(|line| line.is_empty()) {
                stream.write_all(response.as_bytes()).ok();
            }
        }
    });
    url
}

#[test]
fn each_side_checks_the_others_certificate() {
    let maker = initialised(CERTIFICATES);
    maker.ok("apply -auto-approve");
    let made = maker.json("output -json pem");
    let pem = |name: &str| made[name].as_str().unwrap();
    let certificate = |name: &str| CertificateDer::from_pem_slice(pem(name).as_bytes()).unwrap();
    let config = |wants_client: bool| {
        #[expect(deprecated, reason = "the command is built with ring alone")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut roots = RootCertStore::empty();
        roots.add(certificate("authority")).unwrap();
        let verifier = match wants_client {
            true => WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap(),
            false => WebPkiClientVerifier::no_client_auth(),
        };
        let key = PrivateKeyDer::from_pem_slice(pem("server_key").as_bytes()).unwrap();
        let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        builder.with_client_cert_verifier(verifier).with_single_cert(vec![certificate("server")], key).unwrap()
    };
    let state = Project::applied(GREETING).read("terraform.tfstate");
    let found = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{state}", state.len());
    let redirect = |to: &str| format!("HTTP/1.1 302 Found\r\nLocation: {to}\r\nContent-Length: 0\r\n\r\n");
    let (open, guarded) = (serve(config(false), found.clone()), serve(config(true), found));

    let project = |url: &str, argument: &str| {
        let project = Project::new(GREETING);
        project.write("backend.tf", backend_block("http", &format!("address = {url:?}\nretry_max = 0\n{argument}")));
        project
    };
    let trusting = |url: &str| project(url, &format!("client_ca_certificate_pem = {:?}", pem("authority")));
    let known = |url: &str, key: &str| {
        let as_saved_on_windows = format!("\u{feff}{}", pem("client").replace('\n', "\r\n"));
        trusting(url)
            .with("TF_HTTP_CLIENT_CERTIFICATE_PEM", &as_saved_on_windows)
            .with("TF_HTTP_CLIENT_PRIVATE_KEY_PEM", pem(key))
    };
    const READ: &str = "output -raw word";

    project(&open, "").fails(READ, "Cannot read the state");
    assert_eq!(project(&open, "skip_cert_verification = true").ok(READ), "hello");
    assert_eq!(trusting(&open).ok(READ), "hello");

    trusting(&guarded).fails(READ, "Cannot read the state");
    assert_eq!(known(&guarded, "client_key").ok(READ), "hello");
    known(&guarded, "server_key").fails(READ, "does not go with `client_certificate_pem`");

    // The client's certificate is a credential, and so does not follow a redirect.
    assert_eq!(known(&serve(config(true), redirect(&open)), "client_key").ok(READ), "hello");
    known(&serve(config(true), redirect(&guarded)), "client_key").fails(READ, "Cannot read the state");
    trusting(&serve(config(false), redirect(&open.replace("https", "http")))).fails(READ, "redirects away from HTTPS");
}
