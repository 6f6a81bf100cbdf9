//! Which gRPC path means which call.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};

use prost::Message;
use tonic::body::Body;
use tonic::codegen::{BoxFuture, http};
use tonic::server::Grpc;
use tonic::{Request, Response, Status};
use tonic_prost::ProstCodec;
use tower::service_fn;

use super::service::Service;
use crate::{Store, wire};

/// The limit of the providers' own SDKs.
const MOST_MESSAGE_BYTES: usize = 256 << 20;

pub struct Routes<S>(pub Arc<Service<S>>);

impl<S> Clone for Routes<S> {
    fn clone(&self) -> Self {
        Routes(self.0.clone())
    }
}

impl<S: Store> tower::Service<http::Request<Body>> for Routes<S> {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Self::Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let service = self.0.clone();
        Box::pin(async move { Ok(route(&service, request).await) })
    }
}

async fn route<S: Store>(service: &Service<S>, request: http::Request<Body>) -> http::Response<Body> {
    let path = request.uri().path().to_owned();
    match path.strip_prefix(wire::PROVIDER).unwrap_or(&path) {
        "GetProviderSchema" => unary(request, |()| async { service.offer() }).await,
        // As a provider it has no arguments, and a write under way is not to be stopped.
        "ValidateProviderConfig" | "ConfigureProvider" | "StopProvider" => unary(request, |()| async {}).await,
        "ValidateStateStoreConfig" => unary(request, |asked| async { service.validate(asked) }).await,
        "ConfigureStateStore" => unary(request, |asked| service.configure(asked)).await,
        "ReadStateBytes" => {
            let read = |asked: Request<_>| async {
                let chunks = service.read(asked.into_inner()).await;
                Ok(Response::new(tokio_stream::iter(chunks.into_iter().map(Ok))))
            };
            grpc().server_streaming(service_fn(read), request).await
        }
        "WriteStateBytes" => {
            let write = |asked: Request<_>| async { Ok(Response::new(service.write(asked.into_inner()).await)) };
            grpc().client_streaming(service_fn(write), request).await
        }
        "LockState" => unary(request, |asked| service.lock(asked)).await,
        "UnlockState" => unary(request, |asked| service.unlock(asked)).await,
        "GetStates" => unary(request, |asked| service.list(asked)).await,
        "DeleteState" => unary(request, |asked| service.delete(asked)).await,
        wire::PLACE => {
            let place = |_: Request<()>| async {
                let place = service.place().await.map_err(Status::failed_precondition)?;
                Ok(Response::new(wire::Place { place }))
            };
            grpc().unary(service_fn(place), request).await
        }
        wire::SHUTDOWN => unary(request, |()| async { service.shutdown.notify_one() }).await,
        _ => Status::unimplemented(format!("a state store does not serve {path}")).into_http(),
    }
}

fn grpc<Answer: Message + 'static, Asked: Message + Default + 'static>() -> Grpc<ProstCodec<Answer, Asked>> {
    Grpc::new(ProstCodec::default()).max_decoding_message_size(MOST_MESSAGE_BYTES)
}

async fn unary<Asked, Answer>(request: http::Request<Body>, answer: impl Fn(Asked) -> Answer) -> http::Response<Body>
where
    Asked: Message + Default + 'static,
    Answer: Future<Output: Message + 'static>,
{
    let answer = move |asked: Request<Asked>| {
        let answer = answer(asked.into_inner());
        async { Ok(Response::new(answer.await)) }
    };
    grpc().unary(service_fn(answer), request).await
}
