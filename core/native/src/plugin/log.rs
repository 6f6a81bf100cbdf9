//! The end of what a plugin printed, for the error when it fails.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use super::secrets::Secrets;

const KEPT_BYTES: usize = 64 << 10;
const SHOWN_LINES: usize = 20;
const SHOWN_COLUMNS: usize = 300;

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<VecDeque<u8>>>);

impl Log {
    pub fn add(&self, bytes: &[u8]) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(bytes);
        let excess = kept.len().saturating_sub(KEPT_BYTES);
        kept.drain(..excess);
    }

    /// The last lines, indented. The line that says why Go panicked is kept too, though a long trace follows it.
    pub fn ending(&self, secrets: &Secrets) -> String {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Two streams meet here, so padding from one could push the other's words off the end of a line.
        let text = secrets.blank(&String::from_utf8_lossy(kept.make_contiguous()).replace('\0', ""));
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let (earlier, last) = lines.split_at(lines.len().saturating_sub(SHOWN_LINES));
        let cause = earlier.iter().rfind(|line| line.starts_with("panic: ") || line.starts_with("fatal error: "));
        let shown = cause.into_iter().flat_map(|cause| [cause, &"…"]).chain(last);
        shown.map(|line| format!("\n  {}", printable(line))).collect()
    }
}

/// Cut short, and unable to steer a terminal.
pub fn printable(line: &str) -> String {
    line.chars().take(SHOWN_COLUMNS).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
