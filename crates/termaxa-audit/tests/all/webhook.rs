//! Posting to a chat, which a server of our own stands in for.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};
use termaxa_audit::{Crossing, Decision, Record, Result, Webhook};

use crate::allowed;

/// Posts `record` to a server of our own that answers with each status in turn. Returns the last body.
fn post_to(path: &str, record: &Record, statuses: &'static [u16]) -> (Result<()>, Value) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}{path}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        statuses.iter().map(|&status| serve_once(&listener, status)).collect::<Vec<_>>().pop()
    });
    let sent = Webhook::new(url).send(record);
    (sent, server.join().unwrap().unwrap())
}

fn serve_once(listener: &TcpListener, status: u16) -> Value {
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
    let body = serde_json::from_reader(request.take(length)).unwrap();
    let headers = "retry-after: 0.05\r\nconnection: close\r\ncontent-length: 0";
    write!(&stream, "HTTP/1.1 {status} X\r\n{headers}\r\n\r\n").unwrap();
    body
}

#[test]
fn the_message_is_four_inert_lines() {
    let mut record = allowed("s", "1", "TOKEN=hunter2 rm `x` <!channel>\n@everyone");
    record.decision = Decision::Deny;
    record.reason = "*see* [this](http://a)".into();
    let (sent, body) = post_to("/hook", &record, &[200]);
    sent.unwrap();
    let expected = "🛑 *termaxa DENY* [hook]\n`TOKEN=[redacted] rm ˋxˋ ‹!channel›\\n＠everyone`\n\
                    ∗see∗ ［this］(http:\u{200b}//a)\n_/app_";
    assert_eq!(body, json!({ "text": expected }));
}

#[test]
fn a_failure_is_told_without_the_url() {
    let record = allowed("s", "1", "ls");
    let (sent, _) = post_to("/s3cret-path", &record, &[404]);
    let refused = sent.unwrap_err().to_string();
    assert!(refused.contains("404") && !refused.contains("s3cret"), "{refused}");
    let malformed = Webhook::new("s3cret path").send(&record).unwrap_err().to_string();
    assert!(malformed.contains("not an http") && !malformed.contains("s3cret"), "{malformed}");
}

#[test]
fn each_chat_gets_its_own_body_within_its_limit() {
    let long = "a && b:// 🛑".repeat(900);
    let mut record = allowed("s", "1", &long);
    record.reason = long.clone();
    record.cwd = long.clone();
    record.tripwires = vec![Crossing::new("new-host", vec![long], None); 9];
    let length = |text: &Value| text.as_str().unwrap().encode_utf16().count();

    let (_, slack) = post_to("/services/T0/B0/x", &record, &[200]);
    assert!(length(&slack["text"]) <= 3000 && slack.to_string().contains("`a &amp;&amp; b"));

    let (_, discord) = post_to("/api/webhooks/1/x", &record, &[204]);
    assert!(length(&discord["content"]) <= 2000 && discord.to_string().contains("`a && b"));
    assert_eq!(discord["allowed_mentions"], json!({"parse": []}));

    let (_, teams) = post_to("/workflows/1/triggers/manual/paths/invoke?sig=x", &record, &[202]);
    let attachment = &teams["attachments"][0];
    assert_eq!(attachment["contentType"], "application/vnd.microsoft.card.adaptive");
    assert_eq!([&teams["type"], &attachment["content"]["type"]], ["message", "AdaptiveCard"]);
    assert!(teams.to_string().len() < 28_000 && attachment.to_string().contains("a && b"));
}

#[test]
fn a_busy_chat_is_tried_again_but_not_for_ever() {
    let record = allowed("s", "1", "ls");
    post_to("/hook", &record, &[429, 503, 200]).0.unwrap();
    post_to("/hook", &record, &[429; 4]).0.unwrap_err();
}
