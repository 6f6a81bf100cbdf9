//! A store that was not written with Yuba's library, and can misbehave. A script points the command at its socket.

use std::convert::Infallible;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::sync::{Arc, Mutex};

use futures::channel::oneshot;
use futures::stream;
use prost::Message;
use tonic::body::Body;
use tonic::server::Grpc;
use tonic::{Request, Response, Status, Streaming};
use tonic_prost::ProstCodec;
use tower::service_fn;
use yuba_store::wire;

pub const CHUNK_SIZE: usize = 100;

#[derive(Default)]
pub struct Books {
    /// MessagePack, as it came.
    pub provider_config: Vec<u8>,
    pub config: Vec<u8>,
    pub state: Vec<u8>,
    pub largest_chunk: usize,
    /// How many tries for the lock are still to be refused, and in what words.
    pub refusals: usize,
    pub refusal: String,
    /// Applied to the chunks of each read.
    pub damage: Option<fn(&mut Vec<wire::ReadChunk>)>,
}

/// It serves until it is dropped.
pub struct Foreign {
    pub books: Arc<Mutex<Books>>,
    _stop: oneshot::Sender<()>,
}

impl Foreign {
    pub fn start(socket: &Path) -> Foreign {
        let (listener, (stop, stopped)) = (UnixListener::bind(socket).unwrap(), oneshot::channel());
        listener.set_nonblocking(true).unwrap();
        let foreign = Foreign { books: Arc::default(), _stop: stop };
        let books = foreign.books.clone();
        let serve = async move {
            let listener = tokio::net::UnixListener::from_std(listener).unwrap();
            let accept = |context: &mut std::task::Context| listener.poll_accept(context).map_ok(|it| it.0).map(Some);
            let service = service_fn(move |request| route(books.clone(), request));
            let server = tonic::transport::Server::builder();
            server
                .serve_with_incoming_shutdown(service, stream::poll_fn(accept), async { stopped.await.unwrap_or(()) })
                .await
        };
        std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(serve)
        });
        foreign
    }
}

fn offer() -> wire::Offer {
    let optional = |name: &str, ty: &str| wire::Attribute {
        name: name.into(),
        ty: ty.into(),
        optional: true,
        ..Default::default()
    };
    let schema = |attributes| Some(wire::Schema { block: Some(wire::Block { attributes }) });
    let token = wire::Attribute { sensitive: true, ..optional("token", r#""string""#) };
    let limits = wire::NestedAttributes { attributes: vec![optional("tries", r#""number""#)], nesting: wire::SINGLE };
    let store = schema(vec![
        token.clone(),
        optional("shelf", r#""string""#),
        optional("is_cold", r#""bool""#),
        optional("zones", r#"["list","string"]"#),
        wire::Attribute { nested: Some(limits), ..optional("limits", "") },
    ]);
    let stores = ["vault", "attic"].map(|name| wire::NamedSchema { name: name.into(), schema: store.clone() });
    wire::Offer { provider: schema(vec![token, optional("site", r#""string""#)]), stores: stores.into() }
}

async fn route(books: Arc<Mutex<Books>>, request: http::Request<Body>) -> Result<http::Response<Body>, Infallible> {
    let (path, books) = (request.uri().path().to_owned(), || books.lock().unwrap());
    Ok(match path.trim_start_matches(wire::PROVIDER) {
        "GetProviderSchema" => unary(request, |()| offer()).await,
        "ValidateProviderConfig" | "ValidateStateStoreConfig" | "UnlockState" | "GetStates" => {
            unary(request, |()| ()).await
        }
        "ConfigureProvider" => {
            unary(request, |asked: ProviderConfig| books().provider_config = asked.config.unwrap().msgpack).await
        }
        "ConfigureStateStore" => {
            let configure = |asked: wire::Configure| {
                books().config = asked.config.unwrap().msgpack;
                let capabilities = Some(wire::Capabilities { chunk_size: CHUNK_SIZE as i64 });
                wire::Configured { capabilities, diagnostics: Vec::new() }
            };
            unary(request, configure).await
        }
        "LockState" => unary(request, |()| books().lock()).await,
        "ReadStateBytes" => {
            let read = |_: Request<()>| async { Ok(Response::new(stream::iter(books().read().into_iter().map(Ok)))) };
            Grpc::new(ProstCodec::default()).server_streaming(service_fn(read), request).await
        }
        "WriteStateBytes" => {
            let write = |asked: Request<Streaming<wire::WriteChunk>>| async {
                let (mut chunks, mut all) = (asked.into_inner(), Vec::new());
                while let Some(chunk) = chunks.message().await? {
                    all.push(chunk.bytes);
                }
                let mut books = books();
                (books.largest_chunk, books.state) = (all.iter().map(|it| it.len()).max().unwrap(), all.concat());
                Ok(Response::new(()))
            };
            Grpc::new(ProstCodec::default()).client_streaming(service_fn(write), request).await
        }
        _ => Status::unimplemented(path).into_http(),
    })
}

#[derive(Message)]
struct ProviderConfig {
    #[prost(message, optional, tag = 2)]
    config: Option<wire::DynamicValue>,
}

impl Books {
    fn lock(&mut self) -> wire::Locked {
        let Some(left) = self.refusals.checked_sub(1) else {
            return wire::Locked { lock_id: "mine".into(), diagnostics: Vec::new() };
        };
        self.refusals = left;
        let (summary, detail) = ("Busy".into(), self.refusal.clone().into());
        let refusal = wire::Diagnostic { severity: wire::ERROR, summary, detail, attribute: None };
        wire::Locked { lock_id: String::new(), diagnostics: vec![refusal] }
    }

    fn read(&self) -> Vec<wire::ReadChunk> {
        let chunk = |(index, bytes): (usize, &[u8])| wire::ReadChunk {
            range: Some(wire::Range::of(index * CHUNK_SIZE, bytes.len())),
            bytes: bytes.to_vec().into(),
            total_length: self.state.len() as i64,
            diagnostics: Vec::new(),
        };
        let mut chunks = self.state.chunks(CHUNK_SIZE).enumerate().map(chunk).collect();
        self.damage.inspect(|damage| damage(&mut chunks));
        chunks
    }
}

async fn unary<Asked, Answer>(request: http::Request<Body>, answer: impl Fn(Asked) -> Answer) -> http::Response<Body>
where
    Asked: Message + Default + 'static,
    Answer: Message + 'static,
{
    let answer = move |asked: Request<Asked>| std::future::ready(Ok(Response::new(answer(asked.into_inner()))));
    Grpc::new(ProstCodec::default()).unary(service_fn(answer), request).await
}
