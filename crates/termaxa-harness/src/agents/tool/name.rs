//! What a tool's name says that it does.

use termaxa_parse::text::listed;

/// What a tool is for, from the mildest to the severest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verb {
    /// It looks for something, so its query is words to find and no program.
    Search,
    List,
    Read,
    /// It hands something to a service, and changes nothing here.
    Send,
    /// It changes something, in a way that says nothing of the paths that it is given.
    Change,
    Run,
    Create,
    Edit,
    Write,
    Copy,
    Move,
    Destroy,
}

const VERBS: &[(Verb, &str)] = &[
    (Verb::Search, "search find grep lookup resolve explain suggest ask docs"),
    (Verb::List, "list ls tree stat glob exists"),
    (
        Verb::Read,
        "get read view show describe fetch query inspect check validate verify count cat head \
         tail diff preview retrieve analyze analyse summarize open browse scrape crawl wait \
         watch think status log logs blame ping peek",
    ),
    (Verb::Send, "send post reply comment notify upload attach publish share submit report"),
    (
        Verb::Change,
        "add set apply commit checkout switch merge rebase restore install generate build \
         refactor init sync pull push import convert manage stop cancel close archive",
    ),
    (Verb::Run, "run exec execute eval evaluate start launch spawn invoke call interact"),
    (Verb::Create, "create make new mkdir put touch"),
    (Verb::Edit, "edit replace insert update append prepend modify patch rewrite format"),
    (Verb::Write, "write save overwrite export download"),
    (Verb::Copy, "copy cp duplicate"),
    (Verb::Move, "move mv rename"),
    (
        Verb::Destroy,
        "delete del destroy remove rm rmdir unlink purge terminate kill drop erase wipe prune \
         truncate trash uninstall revoke teardown nuke reset clear flush empty discard",
    ),
];

/// Things whose removal loses no work.
const TRIFLES: &str = "label labels reaction reactions breakpoint breakpoints console cache \
    filter filters selection highlight highlights assignee assignees reviewer reviewers watcher \
    formatting";

/// The words of a tool's name, in lower case.
pub(super) struct Name {
    /// Its server's words, where they can be told from the tool's own.
    server: Vec<String>,
    own: Vec<String>,
}

impl Name {
    /// `mcp__server__tool` has a clear seam. The other agents join the two with one character.
    pub(super) fn of(tool: &str) -> Self {
        let (server, own) = tool.rsplit_once("__").unwrap_or(("", tool));
        Self { server: words_of(server), own: words_of(own) }
    }

    /// Like [`Self::of`], for a name that starts with its server's. That may look like a verb,
    /// as in `search_delete_index`.
    pub(super) fn of_joined(tool: &str) -> Self {
        let mut name = Self::of(tool.strip_prefix("mcp_").unwrap_or(tool));
        if name.own.iter().skip(1).any(|word| verb_of(word).is_some()) {
            name.server.push(name.own.remove(0));
        }
        name
    }

    /// Puts the verb of an argument such as `"action": "delete"` beside those of the name.
    pub(super) fn add_action(&mut self, action: &str) {
        self.own.push("and".into());
        self.own.extend(words_of(action));
    }

    /// Whether one of `words` is in the tool's own name.
    pub(super) fn has(&self, words: &str) -> bool {
        self.own.iter().any(|word| listed(words, word))
    }

    /// Whether one of `words` is in the tool's name or its server's.
    pub(super) fn mentions(&self, words: &str) -> bool {
        self.words().any(|word| listed(words, word))
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.own.iter().chain(&self.server).map(String::as_str)
    }

    /// The severest of the verbs that start each clause. What follows a verb is its object, so
    /// `get_delete_status` reads, while `find_and_delete` and `run_delete` destroy.
    pub(super) fn verb(&self) -> Option<Verb> {
        let mut severest = None;
        let mut expects_verb = true;
        for word in &self.own {
            if listed("and or then", word) {
                expects_verb = true;
            } else if expects_verb && let Some(verb) = verb_of(word) {
                severest = severest.max(Some(verb));
                // These are nouns as often, as in `query_delete` and `log_purge`.
                expects_verb =
                    verb == Verb::Run || listed("query log logs comment post docs report", word);
            }
        }
        if self.ends_in_a_deletion() {
            severest = Some(Verb::Destroy);
        }
        if severest == Some(Verb::Destroy) && self.is_about_a_trifle() {
            return Some(Verb::Change);
        }
        severest
    }

    /// Some servers put the verb last, after nouns that look like verbs: `search_index_delete`.
    fn ends_in_a_deletion(&self) -> bool {
        let is_a_question = self.has("get can preview check validate");
        let last = self.own.last().map(String::as_str).unwrap_or_default();
        listed("delete destroy remove purge", last) && !is_a_question
    }

    /// The object is the last word before any "from", so `delete_cache_cluster` is no trifle.
    fn is_about_a_trifle(&self) -> bool {
        let object = self.own.iter().take_while(|word| *word != "from").last();
        self.has("drag") || object.is_some_and(|object| listed(TRIFLES, object))
    }
}

fn verb_of(word: &str) -> Option<Verb> {
    let (verb, _) = VERBS.iter().find(|(_, words)| listed(words, word))?;
    Some(*verb)
}

/// Splits `snake_case`, `kebab-case` and `camelCase` alike.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut is_after_lower_case = false;
    for c in name.chars() {
        if c.is_ascii_uppercase() && is_after_lower_case {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        is_after_lower_case = c.is_ascii_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
