//! The state of one reading, and the verbs with which languages and programs say what they do.
//!
//! A language opens a step for each command that it finds. The command's program then calls verbs
//! such as [`Reader::delete`] or [`Reader::run`]. Each verb resolves its paths, adds an effect to the
//! open step, and remembers the result for the steps that follow.
//!
//! [`Reader`] is one type, whose methods are filed by subject:
//!
//! | File | Subject |
//! |---|---|
//! | `steps.rs` | Opening steps, and adding effects to them |
//! | `scope.rs` | What a process inherits: its directory, variables and input |
//! | `running.rs` | One program starting another |
//! | `scripts.rs` | Whose a script is |
//! | `files/` | The verbs for files |
//! | `tools.rs`, `tool_actions.rs` | An agent's tools, in terms of those verbs |
//! | `given.rs`, `links.rs` | The paths beyond the project that opaque code or a symlink may reach |
//! | `resolve.rs`, `drives.rs`, `real_names.rs` | From a word to a path, and what is there |
//! | `traces.rs`, `history.rs` | What earlier steps left behind |
//! | `effort.rs`, `cost.rs` | How long and how closely to read |

pub(crate) mod cost;
mod drives;
mod effort;
mod files;
mod given;
mod history;
mod links;
mod real_names;
mod resolve;
mod running;
mod scope;
mod scripts;
mod steps;
mod stream;
mod tool_actions;
pub(crate) mod tools;
mod traces;

use std::path::Path;

pub(crate) use effort::Detail;
pub(crate) use resolve::Last;
pub(crate) use scope::Scope;
pub(crate) use stream::{Source, Stream};

use crate::model::overlay::Overlay;
use crate::{Plan, Step, Via, World};

pub(crate) struct Reader<'w> {
    pub(crate) world: &'w dyn World,
    pub(crate) scope: Scope,
    /// What the program being read prints. Unknown unless it says.
    pub(crate) stdout: Stream,
    pub(crate) detail: Detail,
    /// The world as the steps so far leave it.
    files: Overlay<'w>,
    real_names: real_names::RealNames,
    traces: traces::Traces,
    budget: effort::Budget,
    steps: Vec<Step>,
    /// The index of the step to which effects now belong.
    current: Option<usize>,
    /// How the next step is reached from the current one.
    link: Via,
}

impl<'w> Reader<'w> {
    pub(crate) fn new(cwd: &Path, world: &'w dyn World) -> Self {
        Self {
            world,
            scope: Scope::new(cwd, world.layout()),
            stdout: Stream::unknown(),
            detail: Detail::Quick,
            files: Overlay::new(world),
            real_names: real_names::RealNames::default(),
            traces: traces::Traces::default(),
            budget: effort::Budget::default(),
            steps: Vec::new(),
            current: None,
            link: Via::Wrapper,
        }
    }

    pub(crate) fn finish(self) -> Plan {
        let mut plan = Plan { steps: self.steps, ..Plan::default() };
        plan.sources.files = self.files.into_files_read();
        plan
    }
}
