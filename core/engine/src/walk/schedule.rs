//! Runs tasks concurrently, each once all that it waits on is done.

use std::collections::VecDeque;

use futures::StreamExt;
use futures::stream::FuturesUnordered;

/// Bounds memory. How many operations run at once is decided elsewhere, by `-parallelism`.
const MOST_STARTED: usize = 1024;

#[derive(Default)]
pub(crate) struct Task {
    /// An unwanted task is passed over, as if it had succeeded.
    pub is_wanted: bool,
    pub waits: Vec<Wait>,
}

#[derive(Clone, Copy)]
pub(crate) struct Wait {
    pub on: usize,
    /// Otherwise it only has to be over.
    pub needs_success: bool,
}

/// Answers which tasks succeeded. One whose prerequisite failed fails without running.
pub(crate) async fn schedule(tasks: &[Task], run: impl AsyncFn(usize) -> bool) -> Vec<bool> {
    let mut dependents = vec![Vec::new(); tasks.len()];
    for (id, task) in tasks.iter().enumerate() {
        task.waits.iter().for_each(|wait| dependents[wait.on].push(id));
    }
    let mut remaining: Vec<_> = tasks.iter().map(|task| task.waits.len()).collect();
    let mut ready: VecDeque<_> = (0..tasks.len()).filter(|&id| remaining[id] == 0).collect();
    let (mut succeeded, mut started, run) = (vec![false; tasks.len()], FuturesUnordered::new(), &run);
    loop {
        while let Some(id) = ready.pop_front_if(|_| started.len() < MOST_STARTED) {
            let Task { is_wanted, waits } = &tasks[id];
            let can_run = waits.iter().all(|wait| succeeded[wait.on] || !wait.needs_success);
            started.push(async move { (id, can_run && (!is_wanted || run(id).await)) });
        }
        let Some((id, success)) = started.next().await else { return succeeded };
        succeeded[id] = success;
        for &dependent in &dependents[id] {
            remaining[dependent] -= 1;
            ready.extend((remaining[dependent] == 0).then_some(dependent));
        }
    }
}
