//! Loopback relays in front of a server: one holds up a large write, and one makes requests queue.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::mirror::eventually;

/// A connection that has sent more than this is writing a large state.
pub const LARGE: usize = 50_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Stall {
    /// The server gets only the start of the write.
    Request,
    /// The server gets all of it, and the client never hears so.
    Answer,
}

pub struct Relay {
    pub address: String,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    stall: Option<Stall>,
    has_stalled: bool,
    is_down: bool,
    sockets: Vec<TcpStream>,
}

impl Relay {
    pub fn start(server: String) -> Relay {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Relay { address: listener.local_addr().unwrap().to_string(), shared: Arc::default() };
        let shared = relay.shared.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = shared.lock().unwrap();
                let Some(server) = (!state.is_down).then(|| TcpStream::connect(&server).ok()).flatten() else {
                    continue;
                };
                let sent = Arc::new(AtomicUsize::new(0));
                for (from, to, part) in [(&client, &server, Stall::Request), (&server, &client, Stall::Answer)] {
                    let (from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    let (sent, shared) = (sent.clone(), shared.clone());
                    std::thread::spawn(move || carry(from, to, part, &sent, &shared));
                }
                state.sockets.extend([client, server]);
            }
        });
        relay
    }

    pub fn stall(&self, stall: Stall) {
        self.shared.lock().unwrap().stall = Some(stall);
    }

    /// False if `has_ended` says first that nothing will come.
    pub fn wait_for_stall(&self, has_ended: impl Fn() -> bool) -> bool {
        let has_stalled = || self.shared.lock().unwrap().has_stalled;
        eventually(|| (has_stalled() || has_ended()).then_some(()));
        has_stalled()
    }

    /// Drops every connection, and each new one too until [`Relay::mend`].
    pub fn go_down(&self) {
        let mut shared = self.shared.lock().unwrap();
        shared.is_down = true;
        for socket in shared.sockets.drain(..) {
            socket.shutdown(Shutdown::Both).ok();
        }
    }

    pub fn mend(&self) {
        let mut shared = self.shared.lock().unwrap();
        (shared.is_down, shared.stall) = (false, None);
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, part: Stall, sent: &AtomicUsize, shared: &Mutex<Shared>) {
    let (mut buffer, mut is_stalled) = ([0; 4096], false);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let total = sent.fetch_add(if part == Stall::Request { count } else { 0 }, Ordering::SeqCst);
        if !is_stalled && total > LARGE {
            let mut shared = shared.lock().unwrap();
            is_stalled = shared.stall == Some(part);
            shared.has_stalled |= is_stalled;
        }
        if !is_stalled && to.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    // A stalled client must not learn even that the server hung up.
    if !(is_stalled && part == Stall::Answer) {
        to.shutdown(Shutdown::Write).ok();
    }
}

/// Lets one connection through at a time, to a server that hangs up after each answer. Answers the relay's address.
pub fn one_at_a_time(server: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let server = Arc::new(Mutex::new(server));
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = server.clone();
            std::thread::spawn(move || pass_in_turn(client, &server));
        }
    });
    address
}

fn pass_in_turn(mut client: TcpStream, server: &Mutex<String>) -> io::Result<()> {
    // A connection that is opened ahead of need keeps nobody waiting.
    client.peek(&mut [0])?;
    let turn = server.lock().unwrap();
    let mut server = TcpStream::connect(&*turn)?;
    let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
    std::thread::spawn(move || {
        io::copy(&mut from, &mut to).ok();
        to.shutdown(Shutdown::Write)
    });
    io::copy(&mut server, &mut client).ok();
    client.shutdown(Shutdown::Both)
}
