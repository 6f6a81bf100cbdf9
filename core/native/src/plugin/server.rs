//! One running copy of a plugin: started at the first call, told of Ctrl-C, and shut down when dropped.

use std::cell::{OnceCell, RefCell};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{Either, RemoteHandle, Shared, select};
use prost::Message;
use tokio::runtime::Handle;
use tonic::{Code, Status};
use yuba_lang::Diagnostic;
use yuba_value::Value;

use super::link::Link;
use super::log::printable;
use super::process::Process;
use super::secrets::Secrets;
use super::wire::{Method, Protocol};
use crate::machine::setting;

const USUAL_START_TIMEOUT: Duration = Duration::from_secs(60);
const USUAL_STORE_CALL_TIMEOUT: Duration = Duration::from_secs(300);
/// Beyond some length, a deadline cannot be represented.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(2);
const INTERRUPT_POLL: Duration = Duration::from_millis(50);

/// What kind of plugin it is, in the words of messages.
struct Role {
    noun: &'static str,
    failed: &'static str,
    timeout_variable: &'static str,
}

const PROVIDER: Role =
    Role { noun: "provider", failed: "Provider failed", timeout_variable: "YUBA_PROVIDER_START_TIMEOUT" };
const STORE: Role = Role { noun: "state store", failed: "State store failed", timeout_variable: "YUBA_STORE_TIMEOUT" };

/// What the providers of a command share, or its stores.
pub struct Host {
    /// Moves the connections' bytes on a thread of its own, so they flow even while evaluation blocks.
    runtime: Handle,
    interrupt: Arc<AtomicBool>,
    role: Role,
    start_timeout: Duration,
    /// A provider has none: it may take hours to make something.
    call_timeout: Option<Duration>,
}

pub struct Server {
    pub name: String,
    program: PathBuf,
    folder: Option<PathBuf>,
    secrets: RefCell<Secrets>,
    host: Rc<Host>,
    running: OnceCell<Result<Running, Diagnostic>>,
}

struct Running {
    process: Process,
    link: Shared<RemoteHandle<Result<Link, String>>>,
    _attendant: RemoteHandle<()>,
}

impl Host {
    pub fn for_providers(interrupt: Arc<AtomicBool>) -> Result<Host, Diagnostic> {
        Host::new(PROVIDER, interrupt, None)
    }

    /// Stores never hear of Ctrl-C, since the last state is written and the lock released after it.
    pub fn for_stores() -> Result<Host, Diagnostic> {
        Host::new(STORE, Arc::default(), Some(USUAL_STORE_CALL_TIMEOUT))
    }

    fn new(role: Role, interrupt: Arc<AtomicBool>, call_timeout: Option<Duration>) -> Result<Host, Diagnostic> {
        let chosen = setting(role.timeout_variable).map(|seconds| {
            let limit = seconds.parse().ok().and_then(|seconds| Duration::try_from_secs_f32(seconds).ok());
            limit.filter(|limit| !limit.is_zero()).ok_or_else(|| {
                Diagnostic::error("Invalid environment variable")
                    .detail(format!("{} must be a number of seconds above zero.", role.timeout_variable))
            })
        });
        let chosen = chosen.transpose()?.map(|limit| limit.min(LONGEST_TIMEOUT));
        let start_timeout = chosen.unwrap_or(USUAL_START_TIMEOUT);
        let call_timeout = call_timeout.map(|usual| chosen.unwrap_or(usual));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
            let handle = runtime.handle().clone();
            let serve = move || runtime.block_on(std::future::pending::<()>());
            std::thread::Builder::new().name("plugins".into()).spawn(serve).map(|_| handle)
        });
        let runtime =
            runtime.map_err(|error| Diagnostic::error("Cannot start a thread").detail(format!("{error}.")))?;
        Ok(Host { runtime, interrupt, role, start_timeout, call_timeout })
    }

    fn too_slow(&self, limit: Duration) -> String {
        format!("did not answer within {limit:.1?}, a limit that {} sets", self.role.timeout_variable)
    }

    /// Dropping the handle cancels the work.
    fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> RemoteHandle<T> {
        let (work, handle) = work.remote_handle();
        self.runtime.spawn(work);
        handle
    }

    /// Does a step of a plugin's start, unless the time limit or Ctrl-C comes first.
    fn spawn_limited<T: Send + 'static>(
        &self,
        step: impl Future<Output = Result<T, String>> + Send + 'static,
    ) -> RemoteHandle<Result<T, String>> {
        let (limit, interrupt) = (self.start_timeout, self.interrupt.clone());
        let too_slow = self.too_slow(limit);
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
    pub fn new(host: Rc<Host>, name: String, program: PathBuf) -> Server {
        Server { name, program, folder: None, secrets: RefCell::default(), host, running: OnceCell::new() }
    }

    /// Runs it in `folder`, if there is such a one, and keeps the environment's credentials out of its errors.
    pub fn for_store_in(mut self, folder: &Path) -> Server {
        self.secrets.replace(Secrets::of_environment());
        self.folder = folder.is_dir().then(|| folder.to_owned());
        self
    }

    /// What is sensitive in `arguments` is left out when the plugin's log is shown.
    pub fn keep_secret(&self, arguments: &Value) {
        self.secrets.borrow_mut().learn(arguments);
    }

    pub fn blank(&self, text: &str) -> String {
        self.secrets.borrow().blank(text)
    }

    /// Begins a sentence.
    pub fn subject(&self) -> String {
        format!("The {} {}", self.host.role.noun, self.name)
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.running.get(), Some(Ok(running)) if running.process.exit_status().is_some())
    }

    pub fn unreadable(&self, what: &str, why: impl Display) -> Diagnostic {
        let noun = self.host.role.noun;
        Diagnostic::error(format!("Cannot read the {noun}'s answer"))
            .detail(format!("{} sent {what} that is not valid: {why}.", self.subject()))
            .help(format!("This is most likely a bug in the {noun}, to report to its maintainers."))
    }

    pub async fn offer<A: Message + Default + 'static>(&self) -> Result<(Protocol, A), Diagnostic> {
        let (running, link) = self.connect().await?;
        let protocol = link.protocol;
        let ask = async move { Ok(link.call(Method::SCHEMA, ()).await) };
        let what = match self.host.spawn_limited(ask).await {
            Ok(Ok(offer)) => return Ok((protocol, offer)),
            Ok(Err(status)) => self.failed_call(Method::SCHEMA, protocol, &status),
            Err(what) => what,
        };
        Err(self.autopsy(running, &self.cannot_start(), &what).await)
    }

    pub async fn call<A>(&self, method: Method, request: impl Message + 'static) -> Result<A, Diagnostic>
    where
        A: Message + Default + 'static,
    {
        self.exchange(method, async |link| link.call(method, request).await).await
    }

    /// `None` if the plugin has no such method.
    pub async fn call_if_offered<A>(
        &self,
        method: Method,
        request: impl Message + 'static,
    ) -> Result<Option<A>, Diagnostic>
    where
        A: Message + Default + 'static,
    {
        let talk = async |link: Link| match link.call(method, request).await {
            Err(status) if status.code() == Code::Unimplemented => Ok(None),
            answer => answer.map(Some),
        };
        self.exchange(method, talk).await
    }

    /// Runs `talk`, which calls `method`, and explains its failure.
    pub async fn exchange<T>(
        &self,
        method: Method,
        talk: impl AsyncFnOnce(Link) -> Result<T, Status>,
    ) -> Result<T, Diagnostic> {
        let (running, link) = self.connect().await?;
        let (protocol, Role { noun, failed, .. }) = (link.protocol, &self.host.role);
        let answer = match self.host.call_timeout {
            None => talk(link).await,
            Some(limit) => match select(pin!(talk(link)), futures_timer::Delay::new(limit)).await {
                Either::Left((answer, _)) => answer,
                Either::Right(_) => {
                    // Left alive, it might still write after the lock has passed to someone else.
                    running.process.kill();
                    let what = format!("was ended in {}: it {}", method.name(protocol), self.host.too_slow(limit));
                    return Err(self.autopsy(running, failed, &what).await);
                }
            },
        };
        let status = match answer {
            Ok(answer) => return Ok(answer),
            Err(status) => status,
        };
        let what = self.failed_call(method, protocol, &status);
        if status.code() == Code::Unimplemented {
            let detail = format!("{} {what}.", self.subject());
            return Err(Diagnostic::error(format!("Not supported by the {noun}")).detail(detail));
        }
        Err(self.autopsy(running, failed, &what).await)
    }

    /// For callers that cannot wait asynchronously.
    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.host.runtime.block_on(work)
    }

    async fn connect(&self) -> Result<(&Running, Link), Diagnostic> {
        let running = self.running.get_or_init(|| self.launch()).as_ref().map_err(Clone::clone)?;
        match running.link.clone().await {
            Ok(link) => Ok((running, link)),
            Err(what) => Err(self.autopsy(running, &self.cannot_start(), &what).await),
        }
    }

    fn launch(&self) -> Result<Running, Diagnostic> {
        let (process, greeting) = Process::spawn(&self.program, self.folder.as_deref()).map_err(|error| {
            Diagnostic::error(self.cannot_start())
                .detail(format!("{} cannot be run: {error}.", self.subject()))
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
        let log = match process.log.ending(&self.secrets.borrow()) {
            lines if lines.is_empty() => " Its log is empty.".to_owned(),
            lines => format!(" The end of its log:\n{lines}"),
        };
        Diagnostic::error(summary)
            .detail(format!("{} {what}.{ended}{log}", self.subject()))
            .help(format!("The program is {}.", self.program.display()))
    }

    fn cannot_start(&self) -> String {
        format!("Cannot start the {}", self.host.role.noun)
    }

    fn failed_call(&self, method: Method, protocol: Protocol, status: &Status) -> String {
        format!("did not answer {}: {}", method.name(protocol), printable(&self.blank(status.message())))
    }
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
