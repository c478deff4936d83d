//! Posting to a chat, which a server of our own stands in for.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use termaxa_audit::{Decision, Record, Result, Webhook};

use crate::allowed;

/// Posts `record` to a server of our own that answers with `status`, and returns the text it got.
fn post(record: &Record, status: u16) -> (Result<()>, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/s3cret-path", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || serve_once(&listener, status));
    let sent = Webhook::new(url).send(record);
    (sent, server.join().unwrap())
}

fn serve_once(listener: &TcpListener, status: u16) -> String {
    let (stream, _) = listener.accept().unwrap();
    let mut request = BufReader::new(&stream);
    let mut length = 0;
    for line in request.by_ref().lines() {
        let line = line.unwrap().to_lowercase();
        if line.is_empty() {
            break;
        }
        if let Some(number) = line.strip_prefix("content-length: ") {
            length = number.parse().unwrap();
        }
    }
    let body: serde_json::Value = serde_json::from_reader(request.take(length)).unwrap();
    write!(&stream, "HTTP/1.1 {status} X\r\ncontent-length: 0\r\n\r\n").unwrap();
    body["text"].as_str().unwrap().to_owned()
}

#[test]
fn the_message_is_four_inert_lines() {
    let mut record = allowed("s", "1", "TOKEN=hunter2 rm `x` <!channel>\n@everyone");
    record.decision = Decision::Deny;
    record.reason = "*see* [this](http://a)".into();
    let (sent, text) = post(&record, 200);
    sent.unwrap();
    let expected = "🛑 *termaxa DENY* [hook]\n`TOKEN=[redacted] rm ˋxˋ ‹!channel›\\n＠everyone`\n\
                    ∗see∗ ［this］(http:\u{200b}//a)\n_/app_";
    assert_eq!(text, expected);
}

#[test]
fn a_failure_is_told_without_the_url() {
    let record = allowed("s", "1", "ls");
    let (sent, _) = post(&record, 404);
    let refused = sent.unwrap_err().to_string();
    assert!(refused.contains("404") && !refused.contains("s3cret"), "{refused}");
    let malformed = Webhook::new("s3cret path").send(&record).unwrap_err().to_string();
    assert!(malformed.contains("not an http") && !malformed.contains("s3cret"), "{malformed}");
}
