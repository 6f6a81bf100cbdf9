//! The `http` backend, as OpenTofu speaks it: one state at one address, and perhaps a lock.

mod arguments;
mod client;
mod discretion;
mod tls;

use std::cell::RefCell;
use std::sync::Arc;

use async_trait::async_trait;
use futures::channel::oneshot;
use http::{Method, StatusCode};
use url::Url;
use yuba_engine::{Backend, StateStore};
use yuba_lang::Diagnostic;
use yuba_store::Holder;

use super::holder::{self, excerpt};
use super::{DEFAULT_WORKSPACE, LOCKED};
use arguments::{Arguments, invalid};
use client::{Answer, Client, Failure};

pub struct HttpStore {
    client: Arc<Client>,
    place: String,
    update: Route,
    lock: Option<Route>,
    unlock: Option<Route>,
    /// The refusal of locking that is half configured. Reading and `-lock=false` need none of it.
    lock_fault: Option<Diagnostic>,
    held: RefCell<Option<Holder>>,
}

#[derive(Clone)]
struct Route {
    method: Method,
    url: Url,
}

impl HttpStore {
    /// Checks the arguments, and contacts nothing.
    pub fn open(backend: &Backend) -> Result<HttpStore, Diagnostic> {
        let arguments = Arguments::of(&backend.config)?;
        let route = |address, method, usual| -> Result<_, Diagnostic> {
            let method = arguments.method(method, usual)?;
            Ok(arguments.address(address)?.map(|url| Route { method, url }))
        };
        let update = route("address", "update_method", "POST")?.ok_or_else(|| {
            invalid("address", "is missing").help("Set it in the block, with `-backend-config`, or in TF_HTTP_ADDRESS.")
        })?;
        let lock = route("lock_address", "lock_method", "LOCK")?;
        let unlock = route("unlock_address", "unlock_method", "UNLOCK")?;
        let lock_fault = match (&lock, &unlock) {
            (Some(_), Some(_)) => None,
            (Some(_), None) => Some(invalid("lock_address", "needs an `unlock_address`, or the lock would never end")),
            (None, _) => ["unlock_address", "lock_method", "unlock_method"]
                .into_iter()
                .find(|name| matches!(arguments.text(name), Ok(Some(_))))
                .map(|name| invalid(name, "locks nothing without a `lock_address`")),
        };
        let addresses = [Some(&update), lock.as_ref(), unlock.as_ref()].into_iter().flatten().map(|route| &route.url);
        Ok(HttpStore {
            client: Arc::new(Client::new(&arguments, addresses)?),
            place: discretion::place(&update.url),
            update,
            lock,
            unlock,
            lock_fault: lock_fault.map(|fault| fault.help("Set both addresses, or go without a lock: `-lock=false`.")),
            held: RefCell::default(),
        })
    }

    /// The request has a thread of its own, so that providers' work and other units go on meanwhile.
    async fn send(&self, route: Route, body: Vec<u8>) -> Result<Answer, Failure> {
        let (client, (sender, receiver)) = (self.client.clone(), oneshot::channel());
        let lost = |cause: String| Failure { cause, is_passing: false };
        std::thread::Builder::new()
            .spawn(move || drop(sender.send(client.send(&route.method, &route.url, &body))))
            .map_err(|error| lost(error.to_string()))?;
        receiver.await.map_err(|_| lost("the request was lost".into()))?
    }

    /// `verb` is what the request does to the state.
    async fn ask(&self, verb: &str, route: Route, body: Vec<u8>) -> Result<Answer, Diagnostic> {
        let url = route.url.clone();
        self.send(route, body).await.map_err(|failure| cannot(verb, &url, &failure.cause))
    }

    fn refused(&self, verb: &str, url: &Url, answer: &Answer) -> Diagnostic {
        if let Some(holder) = holder::read(&answer.body).filter(|_| says_locked(answer)) {
            return self.held_by_another(verb, &holder);
        }
        let error = cannot(verb, url, &self.client.describe(answer));
        match answer.status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                error.help("Check `username` and `password` (TF_HTTP_USERNAME and TF_HTTP_PASSWORD), or `headers`.")
            }
            _ => error,
        }
    }

    fn held_by_another(&self, verb: &str, holder: &Holder) -> Diagnostic {
        Diagnostic::error(format!("Cannot {verb} the state")).detail(holder::describe(Some(holder), &self.place))
    }

    async fn take(&self, route: &Route, ours: &Holder) -> Result<Attempt, Diagnostic> {
        let may_be_left = |error: Diagnostic| {
            error.help(format!("If the server took the lock all the same, `yuba force-unlock {}` ends it.", ours.id))
        };
        let answer = self.send(route.clone(), ours.to_json()).await.map_err(|failure| {
            let error = cannot("lock", &route.url, &failure.cause);
            if failure.is_passing { may_be_left(error) } else { error }
        })?;
        if answer.status == StatusCode::OK {
            return Ok(Attempt::Taken);
        } else if !says_locked(&answer) {
            let error = self.refused("lock", &route.url, &answer);
            return Err(if answer.is_passing() { may_be_left(error) } else { error });
        }
        Ok(match holder::read(&answer.body) {
            Some(holder) if holder.id != ours.id => Attempt::Refused(Some(holder)),
            // The first attempt took the lock, and its answer was lost.
            Some(_) if answer.was_retried => Attempt::Taken,
            _ => Attempt::Refused(None),
        })
    }

    async fn release(&self, route: &Route, holder: &Holder) -> Result<(), Diagnostic> {
        let answer = self.ask("unlock", route.clone(), holder.to_json()).await?;
        // After an attempt whose answer was lost, the next run may hold the lock already.
        let has_moved_on = || holder::read(&answer.body).is_some_and(|now| now.id != holder.id);
        match answer.status {
            StatusCode::OK | StatusCode::NO_CONTENT => Ok(()),
            _ if answer.was_retried && says_locked(&answer) && has_moved_on() => Ok(()),
            _ => Err(self.refused("unlock", &route.url, &answer)),
        }
    }

    /// Many servers end the lock whatever id they are sent. Only asking for the lock shows whose it is.
    async fn force_unlock(&self, id: &str) -> Result<(), Diagnostic> {
        let not_locked = |detail: String| Diagnostic::error("The state is not locked").detail(detail);
        let Some(unlock) = &self.unlock else {
            return Err(invalid("unlock_address", "is missing, so there is no way to end a lock"));
        };
        let mut asker = holder::this_run("force-unlock", &self.place);
        if let Some(lock) = &self.lock {
            match self.take(lock, &asker).await? {
                Attempt::Taken => {
                    self.release(unlock, &asker).await?;
                    return Err(not_locked(format!("Nothing holds {}.", self.place)));
                }
                Attempt::Refused(Some(holder)) if holder.id != id => {
                    return Err(self.held_by_another("unlock", &holder).help("The id must be that of this lock."));
                }
                Attempt::Refused(_) => {}
            }
        }
        asker.id = id.into();
        self.release(unlock, &asker).await
    }
}

enum Attempt {
    Taken,
    Refused(Option<Holder>),
}

fn says_locked(answer: &Answer) -> bool {
    matches!(answer.status, StatusCode::LOCKED | StatusCode::CONFLICT)
}

fn cannot(verb: &str, url: &Url, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("Cannot {verb} the state")).detail(format!("{}: {cause}.", discretion::place(url)))
}

fn check_is_default(workspace: &str) -> Result<(), Diagnostic> {
    if workspace == DEFAULT_WORKSPACE {
        return Ok(());
    }
    Err(Diagnostic::error("The http backend has no workspaces")
        .detail(format!("It keeps one state at its `address`, so there is no place for {workspace:?}."))
        .help("Use the default workspace, and give each state an address of its own."))
}

/// The rest of the query stays as it was written, since it may be signed.
fn with_lock_id(url: &Url, id: &str) -> Url {
    let pairs = url.query().unwrap_or_default().split('&');
    let kept: Vec<_> = pairs.filter(|pair| !pair.is_empty() && pair.split('=').next() != Some("ID")).collect();
    let mut url = url.clone();
    url.set_query(Some(&kept.join("&")));
    url.query_pairs_mut().append_pair("ID", id);
    url
}

#[async_trait(?Send)]
impl StateStore for HttpStore {
    fn place(&self, workspace: &str) -> String {
        match workspace {
            DEFAULT_WORKSPACE => self.place.clone(),
            _ => format!("workspace {workspace:?} of {}", self.place),
        }
    }

    async fn read(&self, workspace: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        check_is_default(workspace)?;
        let url = &self.update.url;
        let answer = self.ask("read", Route { method: Method::GET, url: url.clone() }, Vec::new()).await?;
        match answer.status {
            StatusCode::NOT_FOUND | StatusCode::NO_CONTENT => Ok(None),
            StatusCode::OK if answer.matches_checksum() => Ok(Some(answer.body).filter(|body| !body.is_empty())),
            StatusCode::OK => Err(cannot("read", url, "what arrived does not match its Content-MD5")),
            _ => Err(self.refused("read", url, &answer)),
        }
    }

    async fn write(&self, workspace: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        check_is_default(workspace)?;
        let mut route = self.update.clone();
        if let (Some(_), Some(holder)) = (&self.lock, &*self.held.borrow()) {
            route.url = with_lock_id(&route.url, &holder.id);
        }
        let sent = self.send(route, bytes.into()).await;
        let answer = sent.map_err(|failure| cannot("write", &self.update.url, &failure.cause))?;
        match answer.status {
            StatusCode::OK | StatusCode::CREATED | StatusCode::NO_CONTENT => Ok(()),
            _ => Err(self.refused("write", &self.update.url, &answer)),
        }
    }

    async fn lock(&self, workspace: &str, operation: &str) -> Result<String, Diagnostic> {
        check_is_default(workspace)?;
        if let Some(fault) = &self.lock_fault {
            return Err(fault.clone());
        }
        let ours = holder::this_run(operation, &self.place);
        if let Some(route) = &self.lock
            && let Attempt::Refused(holder) = self.take(route, &ours).await?
        {
            let id = holder.as_ref().map_or("ID".into(), |holder| excerpt(&holder.id));
            return Err(Diagnostic::error(LOCKED).detail(holder::describe(holder.as_ref(), &self.place)).help(
                format!("`-lock-timeout=1m` waits for it. If that run has ended, use `yuba force-unlock {id}`."),
            ));
        }
        let id = ours.id.clone();
        self.held.replace(Some(ours));
        Ok(id)
    }

    async fn unlock(&self, workspace: &str, id: &str) -> Result<(), Diagnostic> {
        check_is_default(workspace)?;
        let ours = self.held.borrow_mut().take_if(|holder| holder.id == id);
        match (ours, &self.unlock) {
            (None, _) => self.force_unlock(id).await,
            (Some(_), None) => Ok(()),
            (Some(holder), Some(route)) => self
                .release(route, &holder)
                .await
                .map_err(|error| error.help(format!("If the lock is still there, `yuba force-unlock {id}` ends it."))),
        }
    }

    async fn list(&self) -> Result<Vec<String>, Diagnostic> {
        Ok(vec![DEFAULT_WORKSPACE.into()])
    }

    async fn delete(&self, workspace: &str) -> Result<(), Diagnostic> {
        check_is_default(workspace)?;
        let url = &self.update.url;
        let answer = self.ask("delete", Route { method: Method::DELETE, url: url.clone() }, Vec::new()).await?;
        match answer.status {
            StatusCode::OK | StatusCode::NO_CONTENT => Ok(()),
            StatusCode::NOT_FOUND if answer.was_retried => Ok(()),
            _ => Err(self.refused("delete", url, &answer)),
        }
    }
}
