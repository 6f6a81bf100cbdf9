//! A client that may also send what Yuba never would.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use hyper_util::rt::TokioIo;
use prost::Message;
use serde_json::Value;
use tempfile::TempDir;
use tokio::net::UnixStream;
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Status};
use tonic_prost::ProstCodec;
use yuba_store::wire::{self, Diagnostic, Done, ReadChunk, StateName, WriteChunk};

pub const NAME: &str = "memory";
/// Makes this program the plugin.
pub const AS_PLUGIN: &str = "BE_THE_STORE";
pub const COOKIE: (&str, &str) =
    ("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2");

pub struct Plugin {
    pub child: Child,
    /// Its current folder, which has its `log`.
    pub folder: TempDir,
    channel: Channel,
}

pub fn command() -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env_clear().env(AS_PLUGIN, "1");
    command
}

pub fn state(workspace: &str) -> StateName {
    StateName { type_name: NAME.into(), state_id: workspace.into() }
}

/// The one error, as `summary: detail`.
#[track_caller]
pub fn error(diagnostics: &[Diagnostic]) -> String {
    let [Diagnostic { severity: wire::ERROR, summary, detail, .. }] = diagnostics else { panic!("{diagnostics:?}") };
    format!("{}: {}", String::from_utf8_lossy(summary), String::from_utf8_lossy(detail))
}

pub async fn until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

fn path(method: &str) -> PathAndQuery {
    format!("{}{method}", if method.starts_with('/') { "" } else { wire::PROVIDER }).try_into().unwrap()
}

impl Plugin {
    pub async fn start() -> Plugin {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let mut command = command();
        command.env(COOKIE.0, COOKIE.1).env("PLUGIN_UNIX_SOCKET_DIR", folder.path()).env("USER", "ada");
        command.current_dir(folder.path()).stderr(std::fs::File::create(folder.path().join("log")).unwrap());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let socket = line.strip_prefix("1|6|unix|").unwrap().strip_suffix("|grpc|").unwrap().to_owned();
        let connect = tower::service_fn(move |_| {
            let socket = socket.clone();
            async { UnixStream::connect(socket).await.map(TokioIo::new) }
        });
        let channel = Endpoint::from_static("http://store").connect_with_connector(connect).await.unwrap();
        Plugin { child, folder, channel }
    }

    /// Its chunks hold four bytes.
    pub async fn configured(config: Value) -> Plugin {
        let plugin = Plugin::start().await;
        let answer = plugin.configure(rmp_serde::to_vec(&config).unwrap()).await;
        assert_eq!((answer.diagnostics, answer.capabilities.unwrap().chunk_size), (vec![], 4));
        plugin
    }

    pub async fn configure(&self, msgpack: Vec<u8>) -> wire::Configured {
        let config = Some(wire::DynamicValue { msgpack, json: Vec::new() });
        let capabilities = Some(wire::Capabilities { chunk_size: 4 });
        self.call("ConfigureStateStore", wire::Configure { type_name: NAME.into(), config, capabilities })
            .await
            .unwrap()
    }

    pub async fn call<A: Message + Default + 'static>(
        &self,
        method: &str,
        request: impl Message + 'static,
    ) -> Result<A, Status> {
        Ok(self.grpc().await.unary(Request::new(request), path(method), ProstCodec::default()).await?.into_inner())
    }

    pub async fn read(&self, name: StateName) -> Vec<ReadChunk> {
        let mut grpc = self.grpc().await;
        let answer = grpc.server_streaming(Request::new(name), path("ReadStateBytes"), ProstCodec::default()).await;
        let (mut stream, mut chunks) = (answer.unwrap().into_inner(), Vec::new());
        while let Some(chunk) = stream.message().await.unwrap() {
            chunks.push(chunk);
        }
        chunks
    }

    pub async fn text(&self, workspace: &str) -> String {
        String::from_utf8(self.read(state(workspace)).await.into_iter().flat_map(|chunk| chunk.bytes).collect())
            .unwrap()
    }

    pub async fn write(&self, chunks: Vec<WriteChunk>) -> Vec<Diagnostic> {
        let (mut grpc, request) = (self.grpc().await, Request::new(tokio_stream::iter(chunks)));
        let codec = ProstCodec::<_, Done>::default();
        grpc.client_streaming(request, path("WriteStateBytes"), codec).await.unwrap().into_inner().diagnostics
    }

    async fn grpc(&self) -> Grpc<Channel> {
        let mut grpc = Grpc::new(self.channel.clone());
        grpc.ready().await.unwrap();
        grpc
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
