//! What a command in a container can lose: its mounts, and its own files if it is one that lasts.

use crate::programs::args::Args;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, Effect, FileOp, Kind, Location, Place, Word};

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

/// Reads the command of a new container, whose own files are only a copy of its image.
pub(super) fn run(reader: &mut Reader<'_>, args: &Args) {
    enter(reader, args, args.has("--volumes-from"));
}

/// Reads a command in a container that may hold data anywhere.
pub(super) fn exec(reader: &mut Reader<'_>, args: &Args) {
    enter(reader, args, true);
}

fn enter(reader: &mut Reader<'_>, args: &Args, holds_data: bool) {
    let Some((container, rest)) = args.operands.split_first() else { return };
    let entrypoint = args.value("--entrypoint").cloned().or_else(|| entrypoint_of(container));
    let words: Vec<_> = entrypoint.into_iter().chain(rest.iter().cloned()).collect();
    let mounts = mounts(args);
    let reaches_host =
        args.has("--pid") || mounts.iter().any(|mount| mount.local == Some(Word::new("/")));
    let prefix = format!("{container}:");
    let mut on_this_machine = Vec::new();
    let read = |reader: &mut Reader<'_>| {
        reader.on_host(container, |reader| {
            if let Some(directory) = args.value("-w --workdir") {
                reader.scope.directory = directory.clone();
            }
            reader.run(&words);
        });
    };
    reader.revising(read, |directory, effect: &mut Effect| {
        let kind = effect.kind();
        let Act::File { op, target } = &mut effect.act else {
            // An image's programs and packages are the project's own, and not the machine's.
            return match kind {
                Kind::SystemInstall | Kind::UnknownProgram => false,
                Kind::Privilege => reaches_host,
                Kind::System | Kind::Signal => holds_data,
                Kind::Unreadable => holds_data || !mounts.is_empty(),
                _ => true,
            };
        };
        let Location::Foreign(path) = &target.location else { return true };
        let path = path.strip_prefix(&prefix).unwrap_or(path);
        let path = if path.starts_with('/') {
            Word::new(path)
        } else {
            directory.join(path.trim_start_matches("./"))
        };
        let touched: Vec<_> =
            mounts.iter().filter_map(|mount| mount.reached_by(path.text(), *op)).collect();
        let is_placed = path.text().starts_with('/') && !path.text().contains(['$', '…']);
        let is_at_risk = touched.contains(&None)
            || touched.is_empty() && (holds_data || !is_placed && !mounts.is_empty());
        on_this_machine
            .extend(touched.into_iter().flatten().map(|local| (*op, local, effect.manner)));
        if target.place != Place::Root {
            target.place = Place::Remote;
        }
        is_at_risk
            && !matches!(op, FileOp::Read | FileOp::Create)
            && !path.text().starts_with("/tmp/")
    });
    for (op, path, manner) in on_this_machine {
        match op {
            FileOp::Read => reader.read(&path),
            FileOp::Delete => reader.delete(&path, manner),
            FileOp::Chmod => reader.chmod(&path, manner),
            FileOp::Replace => reader.write(&path, None),
            _ => reader.edit(&path),
        }
    }
}

/// The program that a well-known image hands its arguments to.
fn entrypoint_of(image: &Word) -> Option<Word> {
    let name = image.text().rsplit_once('/')?.1.split([':', '@']).next()?;
    let name = name.trim_end_matches("-cli").trim_start_matches("open");
    listed("aws terraform tofu git kubectl helm rclone curl", name).then(|| Word::new(name))
}

fn mounts(args: &Args) -> Vec<Mount> {
    let mount = |source: &str, inside: &str| {
        let is_name = source.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        Mount {
            inside: inside.trim_end_matches('/').to_owned(),
            local: (!is_name).then(|| Word::new(source)),
        }
    };
    let short = args.values("-v --volume").filter_map(|spec| {
        let (source, rest) = spec.text().split_once(':')?;
        Some(mount(source, rest.split(':').next()?))
    });
    let long = args.values("--mount").filter_map(|spec| {
        let field = |keys: &[&str]| {
            let mut fields = spec.text().split(',').filter_map(|field| field.split_once('='));
            fields.find(|(key, _)| keys.contains(key)).map(|(_, value)| value)
        };
        Some(mount(field(&["source", "src"])?, field(&["target", "destination", "dst"])?))
    });
    short.chain(long).collect()
}

impl Mount {
    /// If an operation on `path` reaches this mount: its local path, if it has one.
    fn reached_by(&self, path: &str, op: FileOp) -> Option<Option<Word>> {
        let path = path.trim_end_matches("/.").trim_end_matches("/*").trim_end_matches('/');
        let below = |top: &str, path: &str| {
            path.strip_prefix(top)
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))
                .map(str::to_owned)
        };
        let holds_mount = op == FileOp::Delete && below(path, &self.inside).is_some();
        let rest = below(&self.inside, path).or(holds_mount.then(String::new))?;
        Some(self.local.as_ref().map(|local| Word::new(format!("{}{rest}", local.text()))))
    }
}
