//! HTTP clients.

use super::request::Request;
use crate::model::word::NAME_HOLE;
use crate::programs::args::Args;
use crate::programs::effects::contact;
use crate::programs::manuals::positional;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::Opt::{Appends, Builds, Reads, Writes};
use crate::programs::table::{Command, Program, program};
use crate::programs::tokens;
use crate::reader::{Reader, Source};
use crate::text::{host_of, listed};
use crate::{Cause, ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("curl", Grammar(curl)),
    program("wget wget2", Parsed(wget))
        .valued(
            "-O --output-document -P --directory-prefix --method --post-data --post-file \
             --body-data --body-file --header -U --user-agent -t --tries -T --timeout -w \
             --wait -l --level -e -A --accept -R --reject --user --password --limit-rate",
        )
        .options(&[
            ("-i --input-file", Reads),
            ("-o --output-file --save-cookies --rejected-log", Writes),
            ("-a --append-output", Appends),
        ]),
    program("http https xh xhs", Parsed(httpie)).valued(
        "-o --output -a --auth -A --auth-type -p --print --session --timeout --verify --raw \
         --pretty --proxy",
    ),
    program("aria2c yt-dlp", Parsed(download)).options(&[("-o --out --output -d --dir", Builds)]),
    program("ab wrk hey oha grpcurl websocat wscat", Parsed(load_test_or_call)),
];

fn curl(reader: &mut Reader<'_>, command: Command<'_>) {
    for words in command.args.split(|word| listed("--next -:", word.text())) {
        let args = Args::parse_with(words, positional::CURL.syntax());
        if args.has("-h --help") {
            return;
        }
        if args.has("-K --config") {
            reader.unknown(Cause::Dynamic("curl takes its request from a config file".to_owned()));
        }
        let mut request = curl_request(reader, &args);
        request.add_tokens(words);
        if args.has("-v --verbose --trace --trace-ascii --libcurl") {
            tokens::report_printed(reader, "curl --verbose", words);
        }
        let urls: Vec<_> = args.operands.iter().chain(args.values("--url")).collect();
        for url in &urls {
            request.send(reader, command.name, url);
        }
        if args.has("-Q --quote") {
            reader.resource(ResourceOp::Change, "curl --quote", &[]);
        }
        let logs = args.values(
            "-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --etag-save \
             --libcurl --alt-svc --hsts",
        );
        for file in logs {
            save(reader, None, file);
        }
        for format in args.values("-w --write-out") {
            write_out(reader, format);
        }
        let directory = args.value("--output-dir");
        for file in args.values("-o --output") {
            save(reader, directory, file);
        }
        if args.has("-O --remote-name --remote-name-all") {
            for url in &urls {
                save(reader, directory, &file_name(url));
            }
        }
    }
}

/// In curl's `--write-out`, `%output{FILE}` writes to a file and `%output{>>FILE}` appends to it.
fn write_out(reader: &mut Reader<'_>, format: &Word) {
    let format = match format.text().strip_prefix('@') {
        Some(file) => reader.text_of(&Word::new(file)).unwrap_or_default(),
        None => format.text().into(),
    };
    for rest in format.split("%output{").skip(1) {
        let Some((file, _)) = rest.split_once('}') else { continue };
        match file.strip_prefix(">>") {
            Some(file) => reader.append(&Word::new(file), None),
            None => reader.write(&Word::new(file), None),
        }
    }
}

fn curl_request(reader: &mut Reader<'_>, args: &Args) -> Request {
    let implied_method = if args.has("-G --get") {
        Some(Word::new("GET"))
    } else if args.has("-T --upload-file") {
        Some(Word::new("PUT"))
    } else {
        None
    };
    let mut request = Request::new(args.value("-X --request").or(implied_method.as_ref()));
    request.is_rerouted = args.has("--unix-socket --connect-to -x --proxy");
    for (option, value) in &args.options {
        let Some(value) = value else { continue };
        match option.as_str() {
            "-T" | "--upload-file" => request.add_file(reader, value.text()),
            "-H" | "--header" => request.add_header(reader, value),
            "-F" | "--form" => request.add_field(reader, value),
            data if data.starts_with("--data") || listed("-d --json --form-string", data) => {
                match data_file(data, value.text()) {
                    Some(file) => request.add_file(reader, file),
                    None => request.add_text(reader, value),
                }
            }
            _ => {}
        }
    }
    request
}

/// The file that one of curl's data options names, as in `-d @FILE` and `--data-urlencode NAME@FILE`.
fn data_file<'a>(option: &str, value: &'a str) -> Option<&'a str> {
    let (name, file) = value.split_once('@')?;
    match option {
        "--data-urlencode" if !name.contains('=') => Some(file),
        "-d" | "--data" | "--data-binary" | "--data-ascii" | "--json" if name.is_empty() => {
            Some(file)
        }
        _ => None,
    }
}

/// Reports a file that is written with what was downloaded, so that running it later is noticed.
fn save(reader: &mut Reader<'_>, directory: Option<&Word>, file: &Word) {
    if file.text() != "-" {
        let file = directory.map_or_else(|| file.clone(), |directory| directory.join(file.text()));
        reader.write(&file, None);
        reader.mark_downloaded(&file);
    }
}

/// The name under which a client saves a URL.
fn file_name(url: &Word) -> Word {
    let path = url.text().split(['?', '#']).next().unwrap_or_default();
    let name = Word::new(path.rsplit('/').next().unwrap_or_default());
    if name.known().is_some_and(|name| !name.is_empty()) { name } else { Word::new(NAME_HOLE) }
}

fn wget(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let mut request = Request::new(args.value("--method"));
    request.add_tokens(command.args);
    if args.has("-d --debug") {
        tokens::report_printed(reader, "wget --debug", command.args);
    }
    for text in args.values("--post-data --body-data") {
        request.add_text(reader, text);
    }
    for file in args.values("--post-file --body-file") {
        request.add_file(reader, file.text());
    }
    let directory = args.value("-P --directory-prefix").cloned().unwrap_or_else(|| Word::new("."));
    for url in args.operands.iter().chain(args.values("-i --input-file")) {
        request.send(reader, command.name, url);
        let file = directory.join(file_name(url).text());
        match args.value("-O --output-document") {
            Some(file) => save(reader, None, file),
            None if args.has("--spider") => {}
            // Unless it is told to refresh a file, wget numbers the new copy.
            None if reader.entry(&file).is_some() && !args.has("-N --timestamping") => {
                reader.edit(&file)
            }
            None => save(reader, None, &file),
        }
    }
}

fn httpie(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.has("--offline") {
        return;
    }
    let has_method = args.operands.len() > 1
        && listed("GET HEAD OPTIONS POST PUT PATCH DELETE", &args.operand(0).to_ascii_uppercase());
    let url_at = if has_method { 1 } else { 0 };
    let (method, rest) = args.operands.split_at(url_at);
    let Some((url, items)) = rest.split_first() else { return };
    let mut request = Request::new(method.first());
    request.add_tokens(command.args);
    let shows_headers = args.value("-p --print").is_some_and(|parts| parts.text().contains('H'));
    if shows_headers || args.has("-v --verbose") {
        tokens::report_printed(reader, "http --verbose", command.args);
    }
    for item in items {
        add_httpie_item(reader, &mut request, item);
    }
    for text in args.values("--raw") {
        request.add_text(reader, text);
    }
    if reader.scope.stdin.source != Source::None && !args.has("-I --ignore-stdin") {
        request.add_file(reader, "-");
    }
    let is_shorthand = url.text().starts_with(':');
    let url =
        if is_shorthand { Word::new(format!("localhost{}", url.text())) } else { url.clone() };
    request.send(reader, command.name, &url);
    for file in args.values("-o --output") {
        save(reader, None, file);
    }
}

/// An item's separator says what it is: `a=b` and `a:=1` are data, `a@file` is a file, and `a:b`
/// and `a==b` are a header and a query parameter.
fn add_httpie_item(reader: &mut Reader<'_>, request: &mut Request, item: &Word) {
    let Some(at) = item.text().find([':', '=', '@']) else { return request.add_text(reader, item) };
    let rest = &item.text()[at..];
    let is_data = rest.starts_with(":=") || (rest.starts_with('=') && !rest.starts_with("=="));
    if let Some(file) = ["@", "=@", ":=@"].iter().find_map(|separator| rest.strip_prefix(separator))
    {
        request.add_file(reader, file);
    } else if is_data {
        request.add_text(reader, item);
    }
}

fn download(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    for url in &args.operands {
        contact(reader, host_of(url.text()));
    }
}

/// A load test or an RPC call may change anything at the server that it names.
fn load_test_or_call(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_address = |word: &&Word| word.text().contains(':') && !word.text().contains([' ', '{']);
    let unknown = Word::unknown();
    let url = args.operands.iter().find(is_address).unwrap_or(&unknown);
    let only_describes =
        command.args.last().is_some_and(|last| listed("list describe", last.text()));
    let method = if only_describes { "GET" } else { "POST" };
    Request::new(Some(&Word::new(method))).send(reader, command.name, url);
}
