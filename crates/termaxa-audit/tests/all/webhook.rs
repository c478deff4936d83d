use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use termaxa_audit::{Decision, Record, Result, Webhook};

use crate::allowed;

/// Posts `record` to a server of our own that answers with `status`, and returns the text it got.
fn post(record: &Record, status: u16) -> (Result<()>, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/s3cret-path", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let headers = stream.by_ref().lines().map(|line| line.unwrap().to_lowercase());
        let headers: Vec<_> = headers.take_while(|line| !line.is_empty()).collect();
        let length = headers.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let body: serde_json::Value =
            serde_json::from_reader(stream.by_ref().take(length.parse().unwrap())).unwrap();
        write!(stream.get_mut(), "HTTP/1.1 {status} X\r\ncontent-length: 0\r\n\r\n").unwrap();
        body["text"].as_str().unwrap().to_owned()
    });
    (Webhook::new(url).send(record), server.join().unwrap())
}

#[test]
fn the_message_is_four_inert_lines() {
    let mut record = allowed("s", "1", "TOKEN=hunter2 rm `x` <!channel>\n@everyone");
    (record.decision, record.reason) = (Decision::Deny, "*see* [this](http://a)".into());
    let (sent, text) = post(&record, 200);
    sent.unwrap();
    let expected = "🛑 *termaxa DENY* [hook]\n`TOKEN=[redacted] rm ˋxˋ ‹!channel›\\n＠everyone`\n\
                    ∗see∗ ［this］(http:\u{200b}//a)\n_/app_";
    assert_eq!(text, expected);
}

#[test]
fn a_failure_is_told_without_the_url() {
    let record = allowed("s", "1", "ls");
    let refused = post(&record, 404).0.unwrap_err().to_string();
    assert!(refused.contains("404") && !refused.contains("s3cret"), "{refused}");
    let malformed = Webhook::new("s3cret path").send(&record).unwrap_err().to_string();
    assert!(malformed.contains("not an http") && !malformed.contains("s3cret"), "{malformed}");
}
