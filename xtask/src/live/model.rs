//! A model that makes the calls of a script, one at a time, and keeps what comes back.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use serde_json::Value;

use super::wire::{self, Api};

/// A tool and its arguments. A string stands for free text, such as a patch.
#[derive(Clone)]
pub(super) struct ToolCall(pub(super) &'static str, pub(super) Value);

#[derive(Clone)]
pub(super) struct Model {
    pub(super) url: String,
    script: Arc<Mutex<Script>>,
}

struct Script {
    calls: Vec<ToolCall>,
    made: usize,
    results: Vec<String>,
}

impl Model {
    /// Serves on loopback until the process ends.
    pub(super) fn start(calls: Vec<ToolCall>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let model = Self {
            url: format!("http://{}", listener.local_addr()?),
            script: Arc::new(Mutex::new(Script { calls, made: 0, results: Vec::new() })),
        };
        let server = model.clone();
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let server = server.clone();
                thread::spawn(move || server.serve(&connection));
            }
        });
        Ok(model)
    }

    /// What the agent reported for each call so far, as JSON text.
    pub(super) fn results(&self) -> Vec<String> {
        self.script().results.clone()
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, mut connection: &TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(connection);
        let head: Vec<String> = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let length = head.iter().find_map(|line| {
            line.to_ascii_lowercase().strip_prefix("content-length:")?.trim().parse().ok()
        });
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;

        let api = head.first().and_then(|request_line| Api::serving(request_line));
        let (status, events) = match (api, serde_json::from_slice(&body)) {
            (Some(api), Ok(request)) => ("200 OK", api.stream(self.script().next(&request))),
            _ => ("404 Not Found", String::new()),
        };
        let length = events.len();
        write!(
            connection,
            "HTTP/1.1 {status}\r\nContent-Type: text/event-stream\r\nContent-Length: {length}\r\n\
             Connection: close\r\n\r\n{events}"
        )
    }
}

impl Script {
    /// The next call and its id, once `request` has answered the last. No call is made twice.
    fn next(&mut self, request: &Value) -> Option<(String, ToolCall)> {
        let id = |number: usize| format!("step{number}");
        // A request without tools is a chore of the agent's, such as naming the session.
        request["tools"].as_array().filter(|tools| !tools.is_empty())?;
        if self.results.len() < self.made {
            self.results.push(wire::result_of(&id(self.made), request)?.to_string());
        }
        let call = self.calls.get(self.made)?.clone();
        self.made += 1;
        Some((id(self.made), call))
    }
}
