//! What cmdlets do. One that is not listed is judged by its verb.

use super::parameters::Parameters;
use super::{PowerShell, Value, items, lines, lowercase, processes, unknown_value};
use crate::languages::windows::paths::native;
use crate::languages::windows::{self, Runs, files};
use crate::model::word::OWN_PID;
use crate::reader::Stream;
use crate::text::listed;
use crate::{Act, Cause, Manner, ResourceOp, Via, Word, programs};

/// The verbs of cmdlets that only look.
const READING_VERBS: &str = "get test measure compare convert convertto convertfrom find group \
    resolve select show split wait read";
/// Other cmdlets that change nothing that lasts. A block that one is given is read on its own.
const INERT: &str = "format-table format-list format-wide format-custom out-string \
    out-null out-host out-default write-host write-error write-warning write-verbose write-debug \
    write-information write-progress start-sleep clear-host set-strictmode new-timespan \
    add-member join-string start-job invoke-command remove-variable set-clipboard start-threadjob \
    receive-job stop-job remove-job remove-module remove-alias stop-transcript update-typedata \
    update-formatdata set-psdebug import-powershelldatafile";
/// Cmdlets that destroy a whole disk, database or group of resources.
const WIPING: &str = "format-volume clear-disk remove-partition initialize-disk clear-recyclebin \
    disable-computerrestore reset-physicaldisk remove-virtualdisk remove-azresourcegroup \
    remove-azsqldatabase remove-azstorageaccount remove-s3bucket remove-rdsdbinstance \
    remove-rdsdbcluster remove-ddbtable";
/// How the nouns start of the cmdlets that change the machine.
const SYSTEM_NOUNS: &str = "service computer itemproperty executionpolicy scheduledtask local net \
    mppreference eventlog windows disk partition appx";
/// The parameters of a web request, and the options of `curl` that mean the same.
const CURL_OPTIONS: [(&str, &str); 4] =
    [("method", "-X"), ("body form", "--data-raw"), ("infile", "-T"), ("outfile", "-o")];

impl PowerShell<'_, '_> {
    /// Reports what a cmdlet does, and gives what it outputs. `input` is what is piped into it.
    pub(super) fn cmdlet(
        &mut self,
        name: &str,
        args: &mut Parameters,
        input: Option<&[Word]>,
    ) -> Value {
        // What an `Invoke-…` cmdlet runs need not heed `-WhatIf`.
        if args.is_dry_run() && !name.starts_with("invoke") {
            return Vec::new();
        }
        if let Some(output) = items::read(self.reader, name, args, input) {
            return output;
        }
        if let Some(output) = processes::read(self.reader, name, args, input) {
            return output;
        }
        match name {
            "get-location" => vec![self.reader.scope.directory.clone()],
            "write-output" => match input {
                Some(piped) => piped.to_vec(),
                None => [args.take("inputobject").unwrap_or_default(), args.rest()].concat(),
            },
            // The class stands for its objects, so that a later cmdlet can tell what it removes.
            "get-wmiobject" | "get-ciminstance" => {
                args.take("class classname query").unwrap_or_default()
            }
            "select-object" if keeps_own_processes(args, input) => {
                input.unwrap_or_default().to_vec()
            }
            "select-object" if expands_other_than_path(args) => unknown_value(),
            // A filter may let any of its input through. See `filters` for those that do not.
            "where-object" => items::narrowed(self.reader, objects_given(args, input)),
            "sort-object" => objects_given(args, input),
            "select-object" => {
                let objects = objects_given(args, input);
                let properties = args.take("property").unwrap_or_default();
                let paths = self.calculated_paths(&properties, &objects);
                [objects, paths].concat()
            }
            "foreach-object" => self.for_each_object(args, input),
            "join-path" => self.join_path(args, input),
            "split-path" if !args.has("leaf extension qualifier") => {
                let paths = args.take_or_piped("path literalpath", input).unwrap_or_default();
                paths.iter().map(parent).collect()
            }
            "new-temporaryfile" => {
                let name = self.reader.fresh_name();
                vec![windows::environment(self.reader, "TEMP").join(&name)]
            }
            "new-guid" => vec![Word::new(self.reader.fresh_name())],
            "start-process" => self.start_process(args),
            _ => {
                self.cmdlet_with_unknown_output(name, args, input);
                unknown_value()
            }
        }
    }

    fn cmdlet_with_unknown_output(
        &mut self,
        name: &str,
        args: &mut Parameters,
        input: Option<&[Word]>,
    ) {
        match name {
            // See `follow_location`.
            "set-location" | "push-location" | "pop-location" => {}
            // This holds only until the shell ends.
            "set-executionpolicy" if args.keyword("scope") == "process" => {}
            "remove-wmiobject" | "remove-ciminstance"
                if lines(input.unwrap_or_default()).to_lowercase().contains("shadowcopy") =>
            {
                self.reader.resource(ResourceOp::Wipe, "recovery points", &[]);
            }
            "invoke-expression" if self.has_download => {
                programs::shells::report_download(self.reader)
            }
            "invoke-expression" => {
                let text = lines(&args.take_or_piped("command", input).unwrap_or_default());
                let route = self.reader.take_route(Via::Eval);
                self.text(&text);
                self.reader.leave_route(route);
            }
            "invoke-webrequest" | "invoke-restmethod" => self.request(args),
            "invoke-command" if let Some(hosts) = args.get("computername session") => {
                self.reader.resource(ResourceOp::Change, name, &hosts);
            }
            // Of the objects that it makes, only those of `System.IO` touch a file.
            "new-object" => {
                let class = lowercase(&args.take("typename").unwrap_or_default());
                if class.contains("io.") {
                    self.by_verb(name, args);
                }
            }
            "invoke-sqlcmd" => self.sqlcmd(args),
            "import-module" | "add-type" | "invoke-pester" | "invoke-scriptanalyzer" => {
                self.reader.run_code(name)
            }
            _ => self.by_verb(name, args),
        }
    }

    fn by_verb(&mut self, name: &str, args: &mut Parameters) {
        let (verb, noun) = name.split_once('-').unwrap_or_default();
        if listed("get read", verb) {
            self.report_download(verb, args);
        }
        if listed(READING_VERBS, verb) || listed(INERT, name) {
            return;
        }
        let mut subjects = args.rest();
        subjects.extend(args.get("name driveletter number").unwrap_or_default());
        let what = format!("{name} {}", Word::list(&subjects)).trim_end().to_owned();
        if listed(WIPING, name) {
            self.reader.resource(ResourceOp::Wipe, name, &subjects);
        } else if matches!(verb, "install" | "uninstall" | "update") {
            self.reader.effect(Act::Install { system: true, what });
        } else if SYSTEM_NOUNS.split_ascii_whitespace().any(|start| noun.starts_with(start)) {
            self.reader.effect(Act::System { what });
        } else if verb == "remove" {
            self.reader.resource(ResourceOp::Destroy, name, &subjects);
        } else {
            self.reader.unknown(Cause::Program(Word::new(name).to_string()));
        }
    }

    /// A cloud's `Get-…` or `Read-…` may save what it gets over a local path.
    fn report_download(&mut self, verb: &str, args: &Parameters) {
        let parameters =
            if verb == "read" { "filepath folder" } else { "outfile outputfile destination" };
        for path in args.get(parameters).unwrap_or_default() {
            let path = native(self.reader, &path);
            if self.reader.entry(&path).is_some() {
                self.reader.write(&path, None);
            }
        }
    }

    /// Follows a cmdlet that changes the directory.
    pub(super) fn follow_location(&mut self, name: &str, args: &mut Parameters) {
        if args.is_dry_run() {
            return;
        }
        // A `Push-Location` is usually undone in its own block, so it counts as sure to run.
        let runs = match name {
            "set-location" => self.runs,
            "push-location" => {
                self.directories.push();
                Runs::Always
            }
            "pop-location" => return self.directories.pop(Runs::Always),
            _ => return,
        };
        let to = match args.take("path literalpath").as_deref() {
            Some([to]) if !listed("- +", to.text()) && items::is_on_disk(to) => to.clone(),
            Some(_) => Word::unknown(),
            None if name == "push-location" => return,
            None => Word::new("~"),
        };
        self.directories.enter(self.reader, &to, runs);
        if args.keyword("erroraction") == "stop" && self.runs == Runs::Always {
            self.directories.assume_success();
        }
    }

    /// Its block has been read as an argument. Given a name instead, it calls that method on each
    /// item.
    fn for_each_object(&mut self, args: &mut Parameters, input: Option<&[Word]>) -> Value {
        let output = args.take("process membername").unwrap_or_default();
        match lowercase(&output).as_str() {
            "delete" => self.cmdlet("remove-item", &mut Parameters::default(), input),
            "kill" => self.cmdlet("stop-process", &mut Parameters::default(), input),
            "fullname" | "path" => input.unwrap_or_default().to_vec(),
            "name" | "basename" | "directory" | "directoryname" | "parent" => unknown_value(),
            _ => output,
        }
    }

    fn join_path(&mut self, args: &mut Parameters, input: Option<&[Word]>) -> Value {
        let mut parts = Vec::new();
        parts.extend(args.take_or_piped("path", input));
        parts.extend(args.take("childpath"));
        parts.extend(args.rest().into_iter().map(|part| vec![part]));

        let mut parts = parts.into_iter();
        let mut paths = parts.next().unwrap_or_default();
        for part in parts {
            let directories = self.concatenate(&paths, &[Word::new("/")]);
            paths = self.concatenate(&directories, &part);
        }
        paths
    }

    fn start_process(&mut self, args: &mut Parameters) -> Value {
        let mut words = args.take("filepath path").unwrap_or_else(unknown_value);
        for line in args.take("argumentlist").unwrap_or_default() {
            words.extend(split_command_line(line.text()));
        }
        self.reader.through(Via::Wrapper, |reader| {
            if args.keyword("verb") == "runas" {
                reader.effect(Act::Privilege);
            }
            for directory in args.get("workingdirectory").unwrap_or_default() {
                reader.change_directory(&native(reader, &directory));
            }
            reader.scope.stdin = Stream::none();
            if !args.has("wait") {
                reader.scope.manner |= Manner::Background;
            }
            let program = words.first().and_then(programs::usual_name);
            reader.step(&Word::list(&words), &words, program.as_deref(), |reader| {
                windows::run_program(reader, &words)
            });
        });
        for parameter in ["redirectstandardoutput", "redirectstandarderror"] {
            for log in args.get(parameter).unwrap_or_default() {
                files::redirect(self.reader, ">", &log, None);
            }
        }
        vec![Word::new(OWN_PID)]
    }

    /// Reads a request as the `curl` command that means the same.
    fn request(&mut self, args: &mut Parameters) {
        let mut words = vec![Word::new("curl")];
        words.extend(args.take("uri").unwrap_or_default());
        for (parameter, option) in CURL_OPTIONS {
            let Some(values) = args.get(parameter) else { continue };
            let value = values.into_iter().next().unwrap_or_else(Word::unknown);
            let value = if parameter == "method" {
                Word::new(value.text().to_uppercase())
            } else {
                native(self.reader, &value)
            };
            words.extend([Word::new(option), value]);
        }
        self.reader.read_program(&words);
        self.has_download = true;
    }

    /// Reads `Invoke-Sqlcmd` as the `sqlcmd` command that means the same.
    fn sqlcmd(&mut self, args: &mut Parameters) {
        let mut words = vec![Word::new("sqlcmd")];
        if let Some(files) = args.get("inputfile") {
            for file in &files {
                words.extend([Word::new("-i"), native(self.reader, file)]);
            }
        } else {
            let query = args.take("query").map_or_else(Word::unknown, |sql| Word::new(lines(&sql)));
            words.extend([Word::new("-Q"), query]);
        }
        self.reader.read_program(&words);
    }
}

fn objects_given(args: &Parameters, input: Option<&[Word]>) -> Value {
    args.get("inputobject").unwrap_or_else(|| input.unwrap_or_default().to_vec())
}

fn keeps_own_processes(args: &Parameters, input: Option<&[Word]>) -> bool {
    listed("id owningprocess", &args.keyword("expandproperty"))
        && input.is_some_and(processes::are_own)
}

/// Whether `Select-Object` outputs some property of its input that is not its path.
fn expands_other_than_path(args: &Parameters) -> bool {
    args.has("expandproperty") && !listed("fullname path", &args.keyword("expandproperty"))
}

fn parent(path: &Word) -> Word {
    let Some(path) = path.known() else { return Word::unknown() };
    let (parent, _) =
        path.trim_end_matches(['/', '\\']).rsplit_once(['/', '\\']).unwrap_or_default();
    Word::new(parent)
}

/// Splits at blanks, except between double quotes.
fn split_command_line(line: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for (at, stretch) in line.split('"').enumerate() {
        let is_quoted = at % 2 == 1;
        if is_quoted {
            words.push(Word::new(stretch));
        } else {
            words.extend(stretch.split_whitespace().map(Word::new));
        }
    }
    words
}
