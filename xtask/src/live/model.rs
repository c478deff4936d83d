//! A model that makes the calls of a script, one at a time, and keeps what comes back.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use serde_json::Value;

use super::wire::{self, Api, ToolCall, Turn};

#[derive(Clone)]
pub(super) struct Model {
    pub(super) url: String,
    script: Arc<Mutex<Script>>,
}

struct Script {
    /// Keeps the ids of this script's calls apart from those of a session's earlier prompts.
    run: u16,
    calls: Vec<ToolCall>,
    /// How many of them have been made.
    made: usize,
    results: Vec<String>,
    /// The body of every request, as JSON text.
    requests: Vec<String>,
}

impl Model {
    /// Serves on loopback until the process ends.
    pub(super) fn start(calls: Vec<ToolCall>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let model = Self {
            url: format!("http://{}", listener.local_addr()?),
            script: Arc::new(Mutex::new(Script {
                run: listener.local_addr()?.port(),
                calls,
                made: 0,
                results: Vec::new(),
                requests: Vec::new(),
            })),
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

    /// Whether the agent has put `words` in any request.
    pub(super) fn has_heard(&self, words: &str) -> bool {
        self.script().requests.iter().any(|request| request.contains(words))
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, mut connection: &TcpStream) -> io::Result<()> {
        let (request_line, body) = read_request(connection)?;
        let api = Api::serving(&request_line);
        let (status, events) = match (api, serde_json::from_slice(&body)) {
            (Some(api), Ok(request)) => ("200 OK", api.stream(self.script().next_turn(&request))),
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

/// The first line and the body of an HTTP request.
fn read_request(connection: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(connection);
    let mut request_line = String::new();
    reader.read_line(&mut request_line)?;
    let mut length = 0;
    for header in reader.by_ref().lines() {
        let header = header?.to_ascii_lowercase();
        if header.is_empty() {
            break;
        }
        if let Some(number) = header.strip_prefix("content-length:") {
            length = number.trim().parse().unwrap_or(0);
        }
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    Ok((request_line, body))
}

impl Script {
    /// The next call, once `request` has answered the last. No call is made twice.
    fn next_turn(&mut self, request: &Value) -> Turn {
        self.requests.push(request.to_string());
        // A request without tools is a chore of the agent's, such as naming the session.
        if request["tools"].as_array().is_none_or(Vec::is_empty) {
            return Turn::End;
        }
        if self.results.len() < self.made {
            let Some(result) = wire::result_of(&self.id_of_latest_call(), request) else {
                return Turn::End;
            };
            self.results.push(result.to_string());
        }
        let Some(call) = self.calls.get(self.made).cloned() else {
            return Turn::End;
        };
        self.made += 1;
        Turn::Call { id: self.id_of_latest_call(), call }
    }

    fn id_of_latest_call(&self) -> String {
        format!("run{}step{}", self.run, self.made)
    }
}
