//! Opening, editing and discussing a pull request or an issue in the project's own repository.

use std::path::Path;

use super::earlier::{Change, Earlier};
use crate::programs::args::Args;
use crate::text::{host_of, listed};
use crate::{Remotes, Step, Word, World};

const GH_VALUED: &str = "-R --repo -t --title -b --body -F --body-file -B --base -H --head -l \
    --label -a --assignee -r --reviewer -m --milestone -p --project -T --template --add-label \
    --remove-label --add-assignee --remove-assignee --add-reviewer --remove-reviewer \
    --add-project --remove-project";
const GLAB_VALUED: &str = "-R --repo -t --title -d --description -m --message --milestone -l \
    --label -a --assignee --reviewer -b --target-branch -s --source-branch";
const API_VALUED: &str = "-X --method -f --raw-field -F --field -H --header --input -q --jq -t \
    --template --hostname --cache -p --preview";

/// The endpoints below `repos/OWNER/NAME/` that only open, edit or discuss. A `*` is a number.
const ENDPOINTS: &str = "issues issues/* issues/*/comments issues/comments/* issues/*/labels \
    issues/*/reactions issues/comments/*/reactions pulls pulls/* pulls/*/comments pulls/comments/* \
    pulls/*/comments/*/replies pulls/comments/*/replies pulls/comments/*/reactions \
    pulls/*/requested_reviewers";
/// The fields that neither close nor approve anything.
const FIELDS: &str = "body title content in_reply_to commit_id path line side start_line \
    start_side position subject_type head base draft labels[] assignees[] reviewers[]";

pub(super) fn is_routine(step: &Step, earlier: &Earlier, world: &dyn World) -> bool {
    if earlier.has_any(Change::Routes | Change::Remote | Change::Private) {
        return false;
    }
    let Some(words) = step.words.get(1..) else { return false };
    let is_api = words.first().is_some_and(|word| word.text() == "api");
    let named = match step.program.as_deref() {
        Some("gh") if is_api => of_api_call(&Args::parse(words, API_VALUED)),
        Some("gh") => of_gh(words),
        Some("glab") => of_glab(&Args::parse(words, GLAB_VALUED)),
        _ => None,
    };
    let Some(named) = named else { return false };
    let Some(own) = own_repository(world) else { return false };
    match named {
        Repository::Named(name) => is_same_repository(&name, &own),
        Repository::OfTheDirectory => {
            let remotes = step.directory.known().and_then(|here| world.remotes(Path::new(here)));
            remotes.and_then(|it| chosen_by_client(&it)).is_some_and(|chosen| chosen == own)
        }
    }
}

/// The repository that a routine request goes to.
enum Repository {
    /// The one that the client picks among the remotes.
    OfTheDirectory,
    /// `OWNER/NAME`, perhaps after a host.
    Named(String),
}

fn of_gh(words: &[Word]) -> Option<Repository> {
    let args = Args::parse(words, GH_VALUED);
    let is_routine = match (args.operand(0), args.operand(1)) {
        ("pr" | "issue", "create" | "new" | "edit" | "comment") => !args.has("--delete-last"),
        ("pr", "ready") => true,
        // Here `-a` and `-r` give a verdict, and take no value.
        ("pr", "review") => args.has("-c --comment") && !args.has("-a --approve -r"),
        _ => false,
    };
    if is_routine { repository_of(&args) } else { None }
}

fn of_glab(args: &Args) -> Option<Repository> {
    let is_routine = listed("mr issue", args.operand(0))
        && listed("create new update note comment", args.operand(1));
    // These push the branch, merge it later, or choose another project.
    let does_more = args.has("-f --fill --push --auto-merge -H --head --target-project");
    if is_routine && !does_more { repository_of(args) } else { None }
}

/// `None` if the repository is decided at run time, or if the command names two.
fn repository_of(args: &Args) -> Option<Repository> {
    let mut names = Vec::new();
    for option in args.values("-R --repo") {
        names.push(without_scheme(option.known()?.trim_start_matches('=')));
    }
    // A pull request or an issue may be given by its URL, or as `OWNER/NAME#NUMBER`.
    for operand in args.operands_after(2) {
        let text = operand.known()?;
        if text.contains("://") {
            let address = without_scheme(text);
            let ends = ["/-/", "/pull/", "/issues/"].iter().filter_map(|mark| address.find(mark));
            names.push(address[..ends.min()?].to_owned());
        } else if let Some((name, _)) = text.split_once('#')
            && !name.is_empty()
        {
            names.push(name.to_lowercase());
        }
    }
    names.dedup();
    match &names[..] {
        [] => Some(Repository::OfTheDirectory),
        [name] => Some(Repository::Named(name.clone())),
        _ => None,
    }
}

fn of_api_call(args: &Args) -> Option<Repository> {
    let method = args.value("-X --method").map_or("POST", Word::text).to_ascii_uppercase();
    let mut fields = args.values("-f --raw-field -F --field");
    let has_plain_fields =
        fields.all(|field| listed(FIELDS, field.text().split('=').next().unwrap_or_default()));
    if !listed("POST PATCH", &method) || !has_plain_fields || args.has("--input --hostname") {
        return None;
    }
    let endpoint = args.operands.get(1)?.known()?.trim_start_matches('/').strip_prefix("repos/")?;
    let parts: Vec<_> = endpoint.split('/').collect();
    let [owner, name, below @ ..] = &parts[..] else { return None };
    let shape: Vec<_> =
        below.iter().map(|part| if part.parse::<u64>().is_ok() { "*" } else { part }).collect();
    if !listed(ENDPOINTS, &shape.join("/")) {
        return None;
    }
    match (*owner, *name) {
        ("{owner}", "{repo}") | (":owner", ":repo") => Some(Repository::OfTheDirectory),
        _ => Some(Repository::Named(format!("{owner}/{name}").to_lowercase())),
    }
}

/// The project's `origin`, or its only remote, if the user set that up. A fork's `upstream` is
/// other people's.
fn own_repository(world: &dyn World) -> Option<String> {
    let remotes = world.remotes(world.layout().project.as_deref()?)?;
    let address = match remotes.names()[..] {
        [only] => remotes.fetch_address(only)?,
        _ => remotes.fetch_address("origin")?,
    };
    if world.is_users_remote(&address) { Some(without_scheme(&address)) } else { None }
}

/// The repository that `gh` and `glab` use when none is named.
fn chosen_by_client(remotes: &Remotes) -> Option<String> {
    let mut names = remotes.names();
    let preferred = ["upstream", "github", "gitlab", "origin"];
    names.sort_by_key(|name| preferred.iter().position(|it| it == name).unwrap_or(preferred.len()));
    for name in &names {
        let resolved = ["gh-resolved", "glab-resolved"].map(|key| remotes.of_remote(name, key));
        match resolved.concat().last().map(String::as_str) {
            Some("base") => return Some(without_scheme(&remotes.fetch_address(name)?)),
            Some(_) => return None,
            None => {}
        }
    }
    Some(without_scheme(&remotes.fetch_address(names.first()?)?))
}

/// Whether `name` is the repository `own`, with or without its host.
fn is_same_repository(name: &str, own: &str) -> bool {
    let without_host = own.split_once('/').map(|(_, path)| path);
    name == own || without_host == Some(name)
}

/// `host/owner/name` in lower case, from any spelling of a repository's address.
fn without_scheme(address: &str) -> String {
    let address = address.to_lowercase();
    let after_scheme = address.split_once("://").map(|(_, rest)| rest);
    let (authority, path) = match after_scheme {
        Some(rest) => rest.split_once('/').unwrap_or((rest, "")),
        None => match address.split_once(':') {
            Some(host_and_path) => host_and_path,
            None => return address.trim_end_matches(".git").to_owned(),
        },
    };
    let host = host_of(authority);
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git"))
}
