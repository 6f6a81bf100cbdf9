//! Ephemeral resources: opened when needed, renewed while the walk lasts, and always closed.

use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use futures::future::{Either, join, select};
use yuba_lang::Diagnostics;
use yuba_value::{Marks, Path, Value};

use super::{Site, Walk};
use crate::provider::{Lease, Provider};
use crate::{Event, InstanceAddr, Operation, Stage};

/// How often work in the background looks whether something is due.
const TICK: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(super) struct Open {
    address: InstanceAddr,
    provider: Rc<dyn Provider>,
    lease: Lease,
}

impl Site<'_> {
    /// With `must_wait`, or with unknowns in its configuration, it stays closed and its value is unknown.
    pub async fn open(&self, must_wait: bool) -> Result<Option<Value>, Diagnostics> {
        self.preconditions()?;
        let (config, client) = (self.config()?, self.client()?);
        let is_undecided = self.address.is_placeholder() || client.awaited().is_some();
        let value = if must_wait || is_undecided || !config.is_wholly_known() {
            client.placeholder(&config)
        } else {
            client.validate(&config).await?;
            let provider = client.configured.provider.clone();
            client.announce(Operation::Open, Stage::Started, None);
            let reply = provider.open(client.subject(), &config.unmark_deep()).await;
            let lease = reply.value.as_ref().map(|(_, lease)| lease.clone());
            self.walk.leases.borrow_mut().extend(lease.map(|lease| Open {
                address: self.address.clone(),
                provider,
                lease,
            }));
            let opened = client.settle(reply).and_then(|(value, _)| {
                client.check_shape(&value, false)?;
                if value.is_null() {
                    return Err(client.fault(
                        "Provider gave an invalid object",
                        "returned no object",
                        &Path::default(),
                    ));
                }
                Ok(self.schema.block.mark_sensitive(&value.with_marks_of(&config)))
            });
            client.announce(Operation::Open, if opened.is_ok() { Stage::Finished } else { Stage::Failed }, None);
            opened.inspect(|value| self.walk.secrets.echoes.borrow_mut().add_marked(value, Marks::SENSITIVE))?
        };
        let value = value.with_marks(Marks::EPHEMERAL);
        self.postconditions(&value)?;
        Ok(Some(value))
    }
}

impl Walk<'_> {
    /// Does `work`, renewing leases and calling `on_tick` meanwhile; then closes whatever was opened.
    pub async fn attended<T>(&self, work: impl Future<Output = T>, on_tick: impl AsyncFn()) -> T {
        let (finished, mut is_finished) = futures::channel::oneshot::channel::<()>();
        let background = async {
            // A tick is never cut short, since it may be in the middle of saving the state.
            while let Either::Right(_) = select(&mut is_finished, pin!(self.context.machine.sleep(TICK))).await {
                self.renew_due().await;
                on_tick().await;
            }
        };
        let foreground = async {
            let result = work.await;
            drop(finished);
            result
        };
        let (result, ()) = join(foreground, background).await;
        for open in self.leases.take().into_iter().rev() {
            self.announce(&open, Operation::Close, Stage::Started);
            let problems = open.provider.close(&open.address.resource.ty, &open.lease).await;
            self.conclude(&open, Operation::Close, problems);
        }
        result
    }

    async fn renew_due(&self) {
        let count = self.leases.borrow().len();
        for index in 0..count {
            let open = self.leases.borrow()[index].clone();
            if open.lease.renew_at.is_some_and(|due| due <= self.context.machine.now() + TICK) {
                self.announce(&open, Operation::Renew, Stage::Started);
                let reply = open.provider.renew(&open.address.resource.ty, &open.lease).await;
                self.leases.borrow_mut()[index].lease =
                    reply.value.unwrap_or(Lease { renew_at: None, ..open.lease.clone() });
                self.conclude(&open, Operation::Renew, reply.problems);
            }
        }
    }

    fn conclude(&self, open: &Open, operation: Operation, problems: Vec<crate::provider::Problem>) {
        let outcome = self.keep(self.settle_problems(problems, None, Some(&open.address)));
        self.announce(open, operation, if outcome.is_some() { Stage::Finished } else { Stage::Failed });
    }

    fn announce(&self, open: &Open, operation: Operation, stage: Stage) {
        (self.context.on_event)(Event { address: open.address.clone(), deposed: None, operation, stage, value: None });
    }
}
