//! What cmdlets do. One that is not listed is judged by its verb.

use super::parameters::{Argument, Parameters};
use super::{PowerShell, Value, items, lines};
use crate::languages::windows::paths::native;
use crate::languages::windows::{self, files};
use crate::model::word::OWN_PID;
use crate::reader::Stream;
use crate::text::listed;
use crate::{Act, Cause, Manner, ResourceOp, Via, Word};

const LOOKING: &str = "get test measure compare convert convertto convertfrom find group resolve select show split wait read";
const INERT: &str = "format-table format-list format-wide format-hex format-custom out-string out-null out-host out-default \
    write-host write-error write-warning write-verbose write-debug write-information write-progress start-sleep clear-host \
    set-strictmode new-timespan new-guid add-member join-string start-job invoke-command remove-variable set-clipboard";
const WIPING: &str = "format-volume clear-disk remove-partition initialize-disk clear-recyclebin disable-computerrestore \
    reset-physicaldisk remove-virtualdisk remove-azresourcegroup remove-azsqldatabase remove-azstorageaccount \
    remove-s3bucket remove-rdsdbinstance remove-rdsdbcluster remove-ddbtable";
const SYSTEM_NOUNS: [&str; 13] = [
    "service",
    "computer",
    "itemproperty",
    "executionpolicy",
    "scheduledtask",
    "local",
    "net",
    "mppreference",
    "eventlog",
    "windows",
    "disk",
    "partition",
    "appx",
];

impl PowerShell<'_, '_> {
    pub(super) fn cmdlet(
        &mut self,
        name: &str,
        arguments: &[Argument],
        input: Option<&[Word]>,
        is_last: bool,
    ) -> Value {
        let mut args = Parameters::bind(name, arguments);
        if args.has("whatif ?") && !name.starts_with("invoke") {
            return Vec::new();
        }
        if let Some(output) = items::read(self.reader, name, &mut args, input) {
            return output;
        }
        let piped = || input.map(<[Word]>::to_vec);
        match name {
            "set-location" | "push-location" | "pop-location" if is_last => {
                self.change_location(name, &mut args)
            }
            "set-location" | "push-location" | "pop-location" => {}
            "get-location" => return vec![self.reader.scope.directory.clone()],
            "write-output" => {
                return piped().unwrap_or_else(|| {
                    args.take("inputobject").into_iter().flatten().chain(args.rest()).collect()
                });
            }
            "select-object"
                if args.get("expandproperty").is_some_and(|name| {
                    !listed("fullname path", &Word::list(&name).to_lowercase())
                }) => {}
            "get-wmiobject" | "get-ciminstance" => {
                return args.take("class classname query").unwrap_or_default();
            }
            "remove-wmiobject" | "remove-ciminstance"
                if lines(&piped().unwrap_or_default()).to_lowercase().contains("shadowcopy") =>
            {
                self.reader.resource(ResourceOp::Wipe, "recovery points", &[]);
            }
            // A filter may let any of its input through.
            "where-object" | "sort-object" | "select-object" => return piped().unwrap_or_default(),
            "foreach-object" => {
                let output = args.take("process membername").unwrap_or_default();
                if listed("delete kill", &Word::list(&output).to_lowercase()) {
                    let cmdlet = if output[0].text().eq_ignore_ascii_case("kill") {
                        "stop-process"
                    } else {
                        "remove-item"
                    };
                    return self.cmdlet(cmdlet, &[], input, is_last);
                }
                return output;
            }
            "join-path" => {
                let parts = [args.take("path").or_else(piped), args.take("childpath")]
                    .into_iter()
                    .flatten();
                let parts: Vec<_> =
                    parts.chain(args.rest().into_iter().map(|part| vec![part])).collect();
                let join = |start: Value, end: Value| {
                    let start = self.product(&start, &[Word::new("/")]);
                    self.product(&start, &end)
                };
                return parts.into_iter().reduce(join).unwrap_or_default();
            }
            "split-path" if !args.has("leaf extension qualifier") => {
                let paths = args.take("path literalpath").or_else(piped).unwrap_or_default();
                let parent = |path: &Word| {
                    Word::new(
                        path.text()
                            .trim_end_matches(['/', '\\'])
                            .rsplit_once(['/', '\\'])
                            .map_or("", |(parent, _)| parent),
                    )
                };
                return paths
                    .iter()
                    .map(|path| if path.known().is_some() { parent(path) } else { Word::unknown() })
                    .collect();
            }
            "new-temporaryfile" => {
                let name = self.reader.fresh_name();
                return vec![windows::environment(self.reader, "TEMP").join(&name)];
            }
            "stop-process" => {
                let process = args.take("name id inputobject").or_else(piped).unwrap_or_default();
                let own =
                    !process.is_empty() && process.iter().all(|it| it.text().starts_with(OWN_PID));
                self.reader.effect(Act::Signal { own, process: Word::list(&process) });
            }
            "start-process" => return self.start_process(&mut args),
            "invoke-expression" if self.has_download => {
                crate::programs::shells::report_download(self.reader)
            }
            "invoke-expression" => {
                let text = lines(&args.take("command").or_else(piped).unwrap_or_default());
                let route = self.reader.take_route(Via::Eval);
                self.text(&text);
                self.reader.leave_route(route);
            }
            "invoke-webrequest" | "invoke-restmethod" => self.request(&mut args),
            "invoke-command" if args.has("computername session") => self.reader.resource(
                ResourceOp::Change,
                name,
                &args.take("computername session").unwrap_or_default(),
            ),
            "new-object"
                if !Word::list(&args.take("typename").unwrap_or_default())
                    .to_lowercase()
                    .contains("io.") => {}
            "invoke-sqlcmd" => {
                let mut words = vec![Word::new("sqlcmd")];
                match args.get("inputfile") {
                    Some(files) => words.extend(
                        files.iter().flat_map(|file| [Word::new("-i"), native(self.reader, file)]),
                    ),
                    None => words.extend([
                        Word::new("-Q"),
                        args.take("query").map_or_else(Word::unknown, |sql| Word::new(lines(&sql))),
                    ]),
                }
                self.reader.read_program(&words);
            }
            "import-module" | "add-type" | "invoke-pester" | "invoke-scriptanalyzer" => {
                self.reader.run_code(name)
            }
            _ => self.by_verb(
                name,
                &args
                    .rest()
                    .into_iter()
                    .chain(args.get("name driveletter number").unwrap_or_default())
                    .collect::<Vec<_>>(),
            ),
        }
        vec![Word::unknown()]
    }

    fn by_verb(&mut self, name: &str, subjects: &[Word]) {
        let (verb, noun) = name.split_once('-').unwrap_or_default();
        let what = format!("{name} {}", Word::list(subjects)).trim_end().to_owned();
        match verb {
            _ if listed(LOOKING, verb) || listed(INERT, name) => {}
            _ if listed(WIPING, name) => self.reader.resource(ResourceOp::Wipe, name, subjects),
            "install" | "uninstall" | "update" => {
                self.reader.effect(Act::Install { system: true, what })
            }
            _ if SYSTEM_NOUNS.iter().any(|start| noun.starts_with(start)) => {
                self.reader.effect(Act::System { what })
            }
            "remove" => self.reader.resource(ResourceOp::Destroy, name, subjects),
            _ => self.reader.unknown(Cause::Program(Word::new(name).to_string())),
        }
    }

    fn change_location(&mut self, name: &str, args: &mut Parameters) {
        if name == "pop-location" {
            return self.directories.pop(false);
        } else if name == "push-location" {
            self.directories.push();
        }
        let to = match args.take("path literalpath").as_deref() {
            Some([to]) => to.clone(),
            None if name == "push-location" => return,
            None => Word::new("~"),
            Some(_) => Word::unknown(),
        };
        self.directories.enter(self.reader, &to, self.is_conditional && name == "set-location");
        if Word::list(&args.get("erroraction").unwrap_or_default()).eq_ignore_ascii_case("stop")
            && !self.is_conditional
        {
            self.directories.insist();
        }
    }

    fn start_process(&mut self, args: &mut Parameters) -> Value {
        let program = args.take("filepath path").unwrap_or_else(|| vec![Word::unknown()]);
        let line = args.take("argumentlist").unwrap_or_default();
        let stretches = line.iter().flat_map(|word| word.text().split('"').enumerate());
        let words = stretches.flat_map(|(at, text)| {
            if at % 2 == 1 { vec![text] } else { text.split_whitespace().collect() }
        });
        let words: Vec<_> = program.into_iter().chain(words.map(Word::new)).collect();
        self.reader.through(Via::Wrapper, |reader| {
            if Word::list(&args.get("verb").unwrap_or_default()).eq_ignore_ascii_case("runas") {
                reader.effect(Act::Privilege);
            }
            args.get("workingdirectory")
                .iter()
                .flatten()
                .for_each(|to| reader.change_directory(&native(reader, to)));
            reader.scope.stdin = Stream::none();
            if !args.has("wait") {
                reader.scope.manner |= Manner::Background;
            }
            let program = words.first().and_then(crate::programs::usual_name);
            reader.step(&Word::list(&words), &words, program.as_deref(), |reader| {
                windows::run_program(reader, &words)
            });
        });
        let logs = ["redirectstandardoutput", "redirectstandarderror"]
            .into_iter()
            .filter_map(|name| args.get(name));
        logs.flatten().for_each(|log| files::redirect(self.reader, ">", &log, None));
        vec![Word::new(OWN_PID)]
    }

    /// Reads a request as the `curl` command that means the same.
    fn request(&mut self, args: &mut Parameters) {
        let mut words = vec![Word::new("curl")];
        words.extend(args.take("uri").unwrap_or_default());
        for (parameter, option) in
            [("method", "-X"), ("body form", "--data-raw"), ("infile", "-T"), ("outfile", "-o")]
        {
            if let Some(value) = args.get(parameter) {
                let value = value.into_iter().next().unwrap_or_else(Word::unknown);
                let value = if option == "-X" {
                    Word::new(value.text().to_uppercase())
                } else {
                    native(self.reader, &value)
                };
                words.extend([Word::new(option), value]);
            }
        }
        self.reader.read_program(&words);
        self.has_download = true;
    }
}
