//! The gRPC connection to a plugin: the handshake, single calls and streams.

use std::error::Error;

use http::uri::PathAndQuery;
use hyper_util::rt::TokioIo;
use prost::Message;
use tokio::net::UnixStream;
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Status};
use tonic_prost::ProstCodec;

use super::log::{Log, printable};
use super::process::Greeting;
use super::wire::calls::Printed;
use super::wire::{Method, Protocol};

/// The limit of the providers' own SDKs.
const MOST_MESSAGE_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct Link {
    pub protocol: Protocol,
    grpc: Grpc<Channel>,
}

impl Link {
    /// Needs tokio. The error continues a sentence that begins with the plugin's name.
    ///
    /// The socket's folder is removed as soon as this ends, so nobody else can connect and `kill -9` leaves nothing.
    pub async fn open(Greeting { line, socket_folder }: Greeting) -> Result<Link, String> {
        let line = line.await.unwrap_or_default();
        let (protocol, socket) = read_handshake(&line)?;
        let unreachable = |why: &dyn Error| format!("cannot be reached at its socket: {why}");
        let mut stream = Some(UnixStream::connect(socket).await.map_err(|why| unreachable(&why))?);
        drop(socket_folder);
        // A lost connection stays lost: by then the path may be someone else's.
        let connect_once = tower::service_fn(move |_| {
            std::future::ready(stream.take().map(TokioIo::new).ok_or("the connection was lost"))
        });
        let channel = Endpoint::from_static("http://provider").connect_with_connector(connect_once).await;
        let grpc = Grpc::new(channel.map_err(|why| unreachable(&why))?);
        Ok(Link { protocol, grpc: grpc.max_decoding_message_size(MOST_MESSAGE_BYTES) })
    }

    pub async fn call<A>(&self, method: Method, request: impl Message + 'static) -> Result<A, Status>
    where
        A: Message + Default + 'static,
    {
        self.unary(method.path(self.protocol), request).await
    }

    /// Gives each message of the answer to `take`, for as long as that returns true.
    pub async fn download<A>(
        &self,
        method: Method,
        request: impl Message + 'static,
        mut take: impl FnMut(A) -> bool,
    ) -> Result<(), Status>
    where
        A: Message + Default + 'static,
    {
        let path = parse_path(method.path(self.protocol))?;
        let answer = self.ready().await?.server_streaming(Request::new(request), path, ProstCodec::default()).await?;
        let mut stream = answer.into_inner();
        while stream.message().await?.is_some_and(&mut take) {}
        Ok(())
    }

    pub async fn upload<A>(&self, method: Method, messages: Vec<impl Message + 'static>) -> Result<A, Status>
    where
        A: Message + Default + 'static,
    {
        let (path, request) = (parse_path(method.path(self.protocol))?, Request::new(futures::stream::iter(messages)));
        Ok(self.ready().await?.client_streaming(request, path, ProstCodec::default()).await?.into_inner())
    }

    /// The process ends without answering.
    pub async fn shut_down(self) -> Result<(), Status> {
        self.unary("/plugin.GRPCController/Shutdown".into(), ()).await
    }

    /// After the handshake, what a Go provider prints comes this way. Unread, it would stall the provider.
    pub async fn copy_output(self, log: Log) -> Result<(), Status> {
        let path = PathAndQuery::from_static("/plugin.GRPCStdio/StreamStdio");
        let answer = self.ready().await?.server_streaming(Request::new(()), path, ProstCodec::default()).await?;
        let mut stream = answer.into_inner();
        while let Some(Printed { bytes }) = stream.message().await? {
            log.add(&bytes);
        }
        Ok(())
    }

    async fn unary<A>(&self, path: String, request: impl Message + 'static) -> Result<A, Status>
    where
        A: Message + Default + 'static,
    {
        let path = parse_path(path)?;
        Ok(self.ready().await?.unary(Request::new(request), path, ProstCodec::default()).await?.into_inner())
    }

    async fn ready(&self) -> Result<Grpc<Channel>, Status> {
        let mut grpc = self.grpc.clone();
        grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
        Ok(grpc)
    }
}

fn parse_path(path: String) -> Result<PathAndQuery, Status> {
    PathAndQuery::try_from(path).map_err(|error| Status::from_error(error.into()))
}

/// `1|5|unix|SOCKET|grpc|`
fn read_handshake(line: &str) -> Result<(Protocol, &str), String> {
    if line.is_empty() {
        return Err("ended before its handshake".into());
    }
    let parts: Vec<&str> = line.trim().split('|').collect();
    let ["1", version, network, socket, rest @ ..] = parts.as_slice() else {
        return Err(format!("printed `{}` instead of a handshake", printable(line.trim())));
    };
    let Some(protocol) = version.parse().ok().and_then(Protocol::from_number) else {
        return Err(format!("speaks plugin protocol {}, while Yuba speaks 5 and 6", printable(version)));
    };
    match (*network, rest.first().copied().unwrap_or("netrpc")) {
        ("unix", "grpc") => Ok((protocol, socket)),
        (network, transport) => {
            let offered = printable(&format!("{transport} over {network}"));
            Err(format!("speaks {offered}, while Yuba speaks the gRPC protocol over a Unix socket"))
        }
    }
}
