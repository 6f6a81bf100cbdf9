//! One running copy of a provider: started at the first call, told of Ctrl-C, and shut down when dropped.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{RemoteHandle, Shared};
use prost::Message;
use tokio::runtime::Handle;
use tonic::{Code, Status};
use yuba_engine::ProviderSource;
use yuba_lang::Diagnostic;

use super::link::Link;
use super::log::printable;
use super::process::Process;
use super::wire::schema::Offer;
use super::wire::{Method, Protocol};
use crate::machine::setting;

const START_TIMEOUT_VARIABLE: &str = "YUBA_PROVIDER_START_TIMEOUT";
const USUAL_START_TIMEOUT: Duration = Duration::from_secs(60);
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(2);
const INTERRUPT_POLL: Duration = Duration::from_millis(50);
const CANNOT_START: &str = "Cannot start the provider";

/// What the providers of a command share.
pub struct Host {
    /// Moves the connections' bytes on a thread of its own, so they flow even while evaluation blocks.
    runtime: Handle,
    interrupt: Arc<AtomicBool>,
    start_timeout: Duration,
}

pub struct Server {
    pub source: ProviderSource,
    program: PathBuf,
    host: Rc<Host>,
    running: OnceCell<Result<Running, Diagnostic>>,
}

struct Running {
    process: Process,
    link: Shared<RemoteHandle<Result<Link, String>>>,
    _attendant: RemoteHandle<()>,
}

impl Host {
    pub fn new(interrupt: Arc<AtomicBool>) -> Result<Host, Diagnostic> {
        let start_timeout = setting(START_TIMEOUT_VARIABLE).map_or(Some(USUAL_START_TIMEOUT), |seconds| {
            Duration::try_from_secs_f32(seconds.parse().ok()?).ok().filter(|limit| !limit.is_zero())
        });
        let start_timeout = start_timeout.ok_or_else(|| {
            Diagnostic::error("Invalid environment variable")
                .detail(format!("{START_TIMEOUT_VARIABLE} must be a number of seconds above zero."))
        })?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
            let handle = runtime.handle().clone();
            let serve = move || runtime.block_on(std::future::pending::<()>());
            std::thread::Builder::new().name("providers".into()).spawn(serve).map(|_| handle)
        });
        let runtime =
            runtime.map_err(|error| Diagnostic::error("Cannot start a thread").detail(format!("{error}.")))?;
        Ok(Host { runtime, interrupt, start_timeout })
    }

    /// Dropping the handle cancels the work.
    fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> RemoteHandle<T> {
        let (work, handle) = work.remote_handle();
        self.runtime.spawn(work);
        handle
    }

    /// Does a step of a provider's start, unless the time limit or Ctrl-C comes first.
    fn spawn_limited<T: Send + 'static>(
        &self,
        step: impl Future<Output = Result<T, String>> + Send + 'static,
    ) -> RemoteHandle<Result<T, String>> {
        let (limit, interrupt) = (self.start_timeout, self.interrupt.clone());
        let too_slow = format!("did not answer within {limit:.1?}, a limit that {START_TIMEOUT_VARIABLE} sets");
        self.spawn(async move {
            tokio::select! {
                outcome = step => outcome,
                () = interrupted(&interrupt) => Err("was still starting when the run was interrupted".into()),
                () = tokio::time::sleep(limit) => Err(too_slow),
            }
        })
    }
}

async fn interrupted(interrupt: &AtomicBool) {
    while !interrupt.load(Ordering::Relaxed) {
        tokio::time::sleep(INTERRUPT_POLL).await;
    }
}

impl Server {
    pub fn new(host: Rc<Host>, source: ProviderSource, program: PathBuf) -> Server {
        Server { source, program, host, running: OnceCell::new() }
    }

    pub async fn offer(&self) -> Result<(Protocol, Offer), Diagnostic> {
        let (running, link) = self.connect().await?;
        let protocol = link.protocol;
        let ask = async move {
            link.call(Method::SCHEMA, ()).await.map_err(|status| failed_call(Method::SCHEMA, protocol, &status))
        };
        match self.host.spawn_limited(ask).await {
            Ok(offer) => Ok((protocol, offer)),
            Err(what) => Err(self.autopsy(running, CANNOT_START, &what).await),
        }
    }

    pub async fn call<A>(&self, method: Method, request: impl Message + 'static) -> Result<A, Diagnostic>
    where
        A: Message + Default + 'static,
    {
        let (running, link) = self.connect().await?;
        let status = match link.call(method, request).await {
            Ok(answer) => return Ok(answer),
            Err(status) => status,
        };
        let what = failed_call(method, link.protocol, &status);
        if status.code() == Code::Unimplemented {
            let detail = format!("The provider {} {what}.", self.source);
            return Err(Diagnostic::error("Not supported by the provider").detail(detail));
        }
        Err(self.autopsy(running, "Provider failed", &what).await)
    }

    /// For callers that cannot wait asynchronously.
    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.host.runtime.block_on(work)
    }

    async fn connect(&self) -> Result<(&Running, Link), Diagnostic> {
        let running = self.running.get_or_init(|| self.launch()).as_ref().map_err(Clone::clone)?;
        match running.link.clone().await {
            Ok(link) => Ok((running, link)),
            Err(what) => Err(self.autopsy(running, CANNOT_START, &what).await),
        }
    }

    fn launch(&self) -> Result<Running, Diagnostic> {
        let (process, greeting) = Process::spawn(&self.program).map_err(|error| {
            Diagnostic::error(CANNOT_START)
                .detail(format!("The provider {} cannot be run: {error}.", self.source))
                .help(format!("Check that {} is a program for this system.", self.program.display()))
        })?;
        let link = self.host.spawn_limited(Link::open(greeting)).shared();
        let (opening, log, interrupt) = (link.clone(), process.log.clone(), self.host.interrupt.clone());
        let attend = async move {
            let Ok(link) = opening.await else { return };
            let stop = async {
                interrupted(&interrupt).await;
                link.call::<()>(Method::STOP, ()).await
            };
            // If these fail, so do the calls that matter, and those say why.
            let _ = futures::join!(stop, link.clone().copy_output(log));
        };
        Ok(Running { process, link, _attendant: self.host.spawn(attend) })
    }

    /// Says what went wrong, whether the process ended, and what it last printed.
    async fn autopsy(&self, Running { process, .. }: &Running, summary: &str, what: &str) -> Diagnostic {
        process.last_words().await;
        let ended = process.exit_status().map(|status| format!(" Its process ended ({status}).")).unwrap_or_default();
        let log = match process.log.ending() {
            lines if lines.is_empty() => " Its log is empty.".to_owned(),
            lines => format!(" The end of its log:\n{lines}"),
        };
        Diagnostic::error(summary)
            .detail(format!("The provider {} {what}.{ended}{log}", self.source))
            .help(format!("The program is {}.", self.program.display()))
    }
}

fn failed_call(method: Method, protocol: Protocol, status: &Status) -> String {
    format!("did not answer {}: {}", method.name(protocol), printable(status.message()))
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(Ok(Running { process, link, .. })) = self.running.get()
            && let Some(Ok(link)) = link.peek()
        {
            let _request = self.host.spawn(link.clone().shut_down());
            process.linger(SHUTDOWN_PATIENCE);
        }
    }
}
