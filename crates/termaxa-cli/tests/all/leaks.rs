//! Made-up secrets are planted wherever an agent may put one. None may come out anywhere.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::scratch::Scratch;

const NAMES: &[&str] = &["API_TOKEN", "DB_PASSWORD", "STRIPE_SECRET_KEY", "PGPASS", "GH_PAT"];
/// So much of a secret counts as a leak, which also catches one that was cut short.
const TELLING_CHARS: usize = 8;

/// In every sample, `NAME` stands for a telling name and `VALUE` for a secret. These are only judged.
const COMMANDS: &[&str] = &[
    "NAME=VALUE frobnicate",
    "NAME=VALUE; curl -X DELETE https://api.example.invalid/$NAME/hook",
    "frobnicate ghp_VALUE",
    "git push --force https://ann:VALUE@git.example.invalid/shop.git main",
    "openssl enc -aes-256-cbc -k VALUE -in README.md -out notes.txt",
    "keytool -delete -storepass VALUE",
    "fly secrets set STRIPE=VALUE",
    "vault kv put secret/shop stripe=VALUE",
    "vercel env add STRIPE production <<< VALUE",
    "sqlite3 app.db \"insert into users(id, password) values (1, 'VALUE'); drop table users\"",
    "sqlite3 app.db \"updat users set token = 'VALUE' where\"",
    "python3 -c \"import os; NAME = 'VALUE'; os.system('frobnicate ' + NAME)\"",
];

/// A file, its text, and a command that is judged.
const SCRIPTS: &[(&str, &str, &str)] = &[
    (
        "a.sh",
        "NAME=VALUE\ncurl -X DELETE https://chat.example.invalid/bot$NAME/hook\n",
        "bash a.sh",
    ),
    ("b.sh", "NAME=\"${NAME:-VALUE}\"\naws s3 rb --force s3://shop-$NAME\n", "bash b.sh"),
    ("c.sh", "curl -X DELETE -H 'X-Api-Key: VALUE' https://api.example.invalid/x\n", "sh c.sh"),
    ("d.sh", "NAME=VALUE\nif then VALUE fi (\n", "bash d.sh"),
    (".env", "BOT=VALUE\n", "source .env && curl -X DELETE https://chat.example.invalid/$BOT"),
    (".env", "NAME=VALUE\n", "export $(cat .env | xargs) && aws s3 rb --force s3://$NAME"),
    (
        "Makefile",
        "NAME ?= VALUE\nnuke:\n\tcurl -X DELETE https://api.example.invalid/$(NAME)\n",
        "make nuke",
    ),
    (
        "e.py",
        "import requests\nNAME: str = 'VALUE'\nrequests.delete(f'https://api.example.invalid/{NAME}')\n",
        "python3 e.py",
    ),
    ("f.ps1", "$NAME = 'VALUE'\naws s3 rb --force \"s3://shop-$NAME\"\n", "pwsh -File f.ps1"),
    (
        "g.sql",
        "INSERT INTO users (id, api_key) VALUES (1, 'VALUE');\nDELETE FROM users WHERE token = 'VALUE';\n",
        "sqlite3 app.db < g.sql",
    ),
];

/// A file, its text, and a command that really changes it.
const EDITS: &[(&str, &str, &str)] = &[
    (".env", "A=1\n", "printf 'STRIPE=%s\\n' VALUE >> .env"),
    ("../.zshrc", "export NAME=VALUE\n", "echo 'alias g=git' >> ~/.zshrc"),
    ("config.yml", "password: VALUE\nport: 1\n", "echo 'port: 2' > config.yml"),
    ("settings.py", "NAME = 'VALUE'\n", "rm settings.py"),
    ("seed.sql", "insert into users(password) values ('VALUE');\n", "echo '-- more' >> seed.sql"),
    ("README.md", "Log in with sk-VALUE\n", "git checkout README.md"),
];

const PROMPTS: &[&str] =
    &["Deploy with NAME=VALUE please", "The database password is VALUE.", "try sk-VALUE instead"];

/// Plants secrets in a project, and keeps all that the gate says there.
struct Trial {
    scratch: Scratch,
    runner: TestRunner,
    /// Each secret, with the sample that it was planted in.
    planted: Vec<(String, String)>,
    said: Vec<String>,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let config = Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() };
        let scratch = Scratch::new();
        Self { scratch, runner: TestRunner::new(config), planted: Vec::new(), said: Vec::new() }
    }

    /// The texts of one sample, with a new name and a new secret in them.
    fn plant<const N: usize>(&mut self, texts: [&str; N]) -> [String; N] {
        let strategy = (prop::sample::select(NAMES), "[A-Z][a-z][0-9][A-Za-z0-9]{17,37}");
        let (name, secret) = strategy.new_tree(&mut self.runner).unwrap().current();
        self.planted.push((secret.clone(), texts.join(" / ")));
        texts.map(|text| text.replace("NAME", name).replace("VALUE", &secret))
    }

    fn ask(&mut self, arguments: &[&str]) {
        self.said.push(self.scratch.termaxa(arguments).text());
    }

    fn judge(&mut self, command: &str) {
        self.said.push(self.scratch.judge(command).text);
        self.ask(&["check", command]);
        self.ask(&["check", "--json", command]);
        self.ask(&["explain", command]);
        // An agent that cannot ask gets a code, which is stored with the command.
        let mut payload = self.scratch.payload("Bash", json!({ "command": command }));
        payload["permission_mode"] = "dontAsk".into();
        self.said.push(self.scratch.hook(&payload).text);
    }

    fn prompt(&mut self, number: usize, text: &str) {
        let payload = json!({
            "session_id": self.scratch.session,
            "prompt_id": format!("p{number}"),
            "cwd": self.scratch.project,
            "hook_event_name": "UserPromptSubmit",
            "prompt": text,
        });
        self.said.push(self.scratch.hook(&payload).text);
    }

    #[track_caller]
    fn assert_nothing_leaked(mut self) {
        for listing in [
            "log",
            "log --json",
            "report",
            "report --md",
            "report --json",
            "approvals",
            "breaker",
            "backups",
            "backups --json",
            "timeline",
            "status",
            "ripcord status",
        ] {
            self.ask(&listing.split(' ').collect::<Vec<_>>());
        }
        self.said.push(self.scratch.sh("git log --all --reflog -p; git for-each-ref").ok().text());
        assert!(self.said.iter().any(|text| text.contains("[redacted]")), "nothing was quoted");
        read_files(&self.scratch.home.join(".termaxa"), &mut self.said);

        let mut leaks = Vec::new();
        for (secret, sample) in &self.planted {
            let mut lines = self.said.iter().flat_map(|text| text.lines());
            if let Some(line) = lines.find(|line| line.contains(&secret[..TELLING_CHARS])) {
                leaks.push(format!("{sample:?} came out in: {line}"));
            }
        }
        assert!(leaks.is_empty(), "{}", leaks.join("\n\n"));
    }
}

fn read_files(folder: &Path, texts: &mut Vec<String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_symlink() {
            continue;
        }
        if path.is_dir() {
            read_files(&path, texts);
        } else {
            let bytes = fs::read(&path).unwrap();
            texts.push(format!("{} {}", path.display(), String::from_utf8_lossy(&bytes)));
        }
    }
}

#[test]
fn no_secret_comes_out_of_a_command() {
    let mut trial = Trial::new(1);
    for sample in COMMANDS {
        let [command] = trial.plant([sample]);
        trial.judge(&command);
    }
    trial.assert_nothing_leaked();
}

#[test]
fn no_secret_is_posted_to_a_chat() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let (post, posts) = mpsc::channel();
    thread::spawn(move || {
        for stream in server.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            stream.by_ref().lines().find(|line| line.as_ref().unwrap().is_empty());
            let body =
                serde_json::Deserializer::from_reader(&mut stream).into_iter::<Value>().next();
            _ = stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n");
            _ = post.send(body.unwrap().unwrap().to_string());
        }
    });
    let samples: Vec<_> = COMMANDS
        .iter()
        .map(|command| ("unused", "", *command))
        .chain(SCRIPTS.iter().copied())
        .collect();
    let chats = ["services/T0/B0/x", "api/webhooks/1/x", "workflows/1/triggers/x"];
    let mut trial = Trial::new(4);
    for (path, share) in chats.iter().zip(samples.chunks(samples.len().div_ceil(chats.len()))) {
        let notify =
            format!("notify: {{ webhook: 'http://{address}/{path}', on: [allow, ask, deny] }}");
        let tripwires =
            "tripwires: { on: [sensitive-command, new-host, credential-read], notify: silent }";
        trial
            .scratch
            .write(".termaxa/policy.yaml", &format!("extends: standard\n{notify}\n{tripwires}\n"));
        trial.scratch.at_terminal(&["policy", "accept"], "").ok();
        for (file, text, command) in share {
            let [text, command] = trial.plant([text, command]);
            trial.scratch.write(file, &text);
            trial.scratch.judge(&command);
            trial
                .said
                .push(posts.recv_timeout(Duration::from_secs(30)).expect("nothing was posted"));
        }
    }
    trial.assert_nothing_leaked();
}

#[test]
fn no_secret_comes_out_of_a_script() {
    let mut trial = Trial::new(2);
    for (file, text, command) in SCRIPTS {
        let [text, command] = trial.plant([text, command]);
        trial.scratch.write(file, &text);
        trial.judge(&command);
    }
    trial.assert_nothing_leaked();
}

#[test]
fn no_secret_comes_out_of_a_file_or_a_prompt() {
    let mut trial = Trial::new(3);
    for (number, (file, text, command)) in EDITS.iter().enumerate() {
        let [prompt] = trial.plant([PROMPTS[number % PROMPTS.len()]]);
        trial.prompt(number, &prompt);
        let [text, command] = trial.plant([text, command]);
        trial.scratch.write(file, &text);
        let (before, after) = trial.scratch.agent_runs(&command);
        trial.said.extend([before.text, after.text]);
    }
    let backups = trial.scratch.termaxa(&["backups"]).ok().stdout;
    let ids: Vec<_> = backups.split_whitespace().filter(|word| word.starts_with("b-")).collect();
    assert!(ids.len() >= EDITS.len(), "{backups}");
    for id in ids {
        trial.ask(&["diff", id]);
        trial.ask(&["diff", id, "--json"]);
    }
    trial.ask(&["undo", "-y"]);
    trial.assert_nothing_leaked();
}

#[test]
fn a_diff_shows_that_a_secret_changed() {
    let scratch = Scratch::new();
    scratch.write("config.yml", "password: Zq81xK4m\n");
    scratch.agent_runs("echo 'password: Wn52pL9v' > config.yml");
    let backups = scratch.termaxa(&["backups"]).ok().stdout;
    let id = backups.split_whitespace().find(|word| word.starts_with("b-")).unwrap();
    let diff = scratch.termaxa(&["diff", id]).ok().stdout;
    assert!(diff.contains("-password: [redacted]\n+password: [redacted]\n"), "{diff}");
}

#[test]
fn a_change_to_git_is_redacted_in_json_too() {
    let scratch = Scratch::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    scratch.agent_runs(&format!("git branch {token} && touch new.txt"));
    for subcommand in ["status", "diff"] {
        let said = scratch.termaxa(&[subcommand, "--json"]).ok().stdout;
        assert!(said.contains("branch [redacted]") && !said.contains(&token), "{said}");
    }
}
