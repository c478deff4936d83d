//! What a command in a container can lose: its mounts, and its own files if it is one that lasts.

use enumset::EnumSet;

use crate::places::windows::has_drive_letter;
use crate::programs::args::Args;
use crate::programs::words::unglob;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, Effect, FileOp, Kind, Manner, Place, Word};

pub(super) const EXEC_VALUED: &str =
    "-e --env --env-file -u --user -w --workdir --index --detach-keys";
pub(super) const RUN_VALUED: &str = "-e --env --env-file -u --user -w --workdir -v --volume \
    --mount --volumes-from --name -p --publish --expose --network --net --network-alias \
    --entrypoint --platform --pull --restart -l --label -h --hostname -m --memory \
    --memory-swap --cpus -c --gpus --device --cap-add --cap-drop --security-opt --add-host \
    --dns --link --tmpfs --shm-size --ulimit --ipc --pid --userns --group-add --log-driver \
    --log-opt --health-cmd --health-interval --health-retries --health-timeout --stop-signal \
    --stop-timeout --sysctl --runtime --cidfile --pids-limit -a --attach --pod --driver -o \
    --opt --subnet";

/// A path in the container that is stored elsewhere.
struct Mount {
    inside: String,
    /// The local path, or `None` for a named volume.
    local: Option<Word>,
}

/// What is at stake in one container.
struct Container {
    /// Its name or its image, as the host of its paths.
    host: String,
    mounts: Vec<Mount>,
    /// Whether its own files may be more than a copy of its image.
    holds_data: bool,
    /// Whether root in it is root on this machine.
    reaches_host: bool,
}

/// An operation that reaches this machine's files through a mount.
struct LocalChange {
    op: FileOp,
    path: Word,
    manner: EnumSet<Manner>,
}

/// Reads the command of a new container, whose own files are only a copy of its image.
pub(super) fn run(reader: &mut Reader<'_>, args: &Args) {
    let container = Container { holds_data: args.has("--volumes-from"), ..Container::new(args) };
    enter(reader, args, &container);
}

/// Reads a command in a container that may hold data anywhere.
pub(super) fn exec(reader: &mut Reader<'_>, args: &Args) {
    enter(reader, args, &Container::new(args));
}

/// Reads the command as on another host, and then keeps only the effects that can lose something.
fn enter(reader: &mut Reader<'_>, args: &Args, container: &Container) {
    let Some((name, rest)) = args.operands.split_first() else { return };
    let entrypoint = args.value("--entrypoint").cloned().or_else(|| entrypoint_of(name));
    let words: Vec<_> = entrypoint.into_iter().chain(rest.iter().cloned()).collect();
    let read = |reader: &mut Reader<'_>| {
        reader.on_host(name, |reader| {
            if let Some(directory) = args.value("-w --workdir") {
                reader.scope.directory = directory.clone();
            }
            reader.run(&words);
        });
    };
    let mut local_changes = Vec::new();
    reader.revising(read, |effect| container.revise(effect, &mut local_changes));
    for LocalChange { op, path, manner } in local_changes {
        match op {
            FileOp::Read => reader.read(&path),
            FileOp::Delete => reader.delete(&path, manner),
            FileOp::Chmod => reader.chmod(&path, manner),
            FileOp::Replace => reader.write(&path, None),
            _ => reader.edit(&path),
        }
    }
}

impl Container {
    fn new(args: &Args) -> Self {
        let short = args.values("-v --volume").filter_map(Mount::from_volume_option);
        let long = args.values("--mount").filter_map(Mount::from_mount_option);
        let mounts: Vec<_> = short.chain(long).collect();
        let mounts_root = mounts.iter().any(|mount| mount.local == Some(Word::new("/")));
        Self {
            host: args.operands.first().map(Word::to_string).unwrap_or_default(),
            mounts,
            holds_data: true,
            reaches_host: mounts_root || args.has("--pid"),
        }
    }

    /// Says whether an effect in the container is worth keeping, and notes what it does to local files.
    fn revise(&self, effect: &mut Effect, local_changes: &mut Vec<LocalChange>) -> bool {
        let kind = effect.kind();
        let Act::File { op, target } = &mut effect.act else { return self.matters(kind) };
        // A path on a further host has nothing to do with this container's mounts.
        let path = match &target.on_host {
            Some(on_host) if on_host.host == self.host => {
                without_dots(&self.with_home(&on_host.path))
            }
            _ => return true,
        };
        if target.place != Place::Root {
            target.place = Place::Remote;
        }

        let mut is_mounted = false;
        let mut is_in_volume = false;
        for mount in &self.mounts {
            let Some(rest) = mount.part_reached(path.text(), *op) else { continue };
            is_mounted = true;
            match &mount.local {
                Some(local) => local_changes.push(LocalChange {
                    op: *op,
                    path: if rest.is_empty() {
                        local.clone()
                    } else {
                        local.join(unglob(&Word::new(&rest[1..])).text())
                    },
                    manner: effect.manner,
                }),
                None => is_in_volume = true,
            }
        }
        if matches!(op, FileOp::Read | FileOp::Create) || path.text().starts_with("/tmp/") {
            return false;
        }
        if is_mounted {
            return is_in_volume;
        }
        // A path that is not wholly known may be in any of the mounts.
        let is_known = path.known().is_some_and(|path| path.starts_with('/'));
        self.holds_data || (!is_known && !self.mounts.is_empty())
    }

    /// A home is taken for root's, unless another user's may be mounted.
    fn with_home(&self, path: &Word) -> Word {
        let mounts_a_home = self.mounts.iter().any(|mount| mount.inside.starts_with("/home"));
        match part_below(Word::inherited("HOME").text(), path.text()) {
            Some(rest) if !mounts_a_home => Word::new(format!("/root{rest}")),
            _ => path.clone(),
        }
    }

    /// Whether an effect that is not on a file matters outside the container.
    fn matters(&self, kind: Kind) -> bool {
        match kind {
            // An image's programs and packages are the project's own, and not the machine's.
            Kind::SystemInstall | Kind::UnknownProgram => false,
            Kind::Privilege => self.reaches_host,
            Kind::System | Kind::Signal => self.holds_data,
            Kind::Unreadable => self.holds_data || !self.mounts.is_empty(),
            _ => true,
        }
    }
}

/// An absolute path with no `.`, `..` or doubled slash, as far as it is known.
fn without_dots(path: &Word) -> Word {
    let Some(below_root) = path.text().strip_prefix('/') else { return path.clone() };
    let mut names = Vec::new();
    for name in below_root.split('/') {
        match name {
            "" | "." => {}
            ".." if path.known().is_none() => return Word::unknown(),
            ".." => {
                names.pop();
            }
            _ => names.push(name),
        }
    }
    Word::new(format!("/{}", names.join("/")))
}

/// The program that a well-known image hands its arguments to.
fn entrypoint_of(image: &Word) -> Option<Word> {
    let name = image.text().rsplit_once('/')?.1.split([':', '@']).next()?;
    let name = name.trim_end_matches("-cli").trim_start_matches("open");
    let is_known = listed("aws terraform tofu git kubectl helm rclone curl", name);
    if is_known { Some(Word::new(name)) } else { None }
}

impl Mount {
    fn new(source: &str, inside: &str) -> Self {
        let is_volume_name = source.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let local = if is_volume_name { None } else { Some(Word::new(source)) };
        Self { inside: inside.trim_end_matches('/').to_owned(), local }
    }

    /// From `SOURCE:TARGET:OPTIONS`.
    fn from_volume_option(value: &Word) -> Option<Self> {
        let text = value.text();
        // In `v:/data`, the letter is a volume's name.
        let starts_with_drive = has_drive_letter(text) && text[2..].contains(":/");
        let drive_length = if starts_with_drive { "C:".len() } else { 0 };
        let (source, rest) = text.split_at(drive_length + text[drive_length..].find(':')?);
        Some(Self::new(source, rest.split(':').nth(1)?))
    }

    /// From `type=bind,source=SOURCE,target=TARGET`.
    fn from_mount_option(value: &Word) -> Option<Self> {
        let fields: Vec<_> =
            value.text().split(',').filter_map(|field| field.split_once('=')).collect();
        let (_, source) = fields.iter().find(|(key, _)| listed("source src", key))?;
        let (_, target) = fields.iter().find(|(key, _)| listed("target destination dst", key))?;
        Some(Self::new(source, target))
    }

    /// The part of this mount that an operation on `path` reaches: `/a`, or `""` for all of it.
    fn part_reached<'a>(&self, path: &'a str, op: FileOp) -> Option<&'a str> {
        let path = path.trim_end_matches("/*").trim_end_matches('/');
        let deletes_parent = op == FileOp::Delete && part_below(path, &self.inside).is_some();
        if deletes_parent { Some("") } else { part_below(&self.inside, path) }
    }
}

/// What follows `directory` in `path`, if the path is at or under it.
fn part_below<'a>(directory: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory)?;
    if rest.is_empty() || rest.starts_with('/') { Some(rest) } else { None }
}
