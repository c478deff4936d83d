//! What happens, whichever program does it.

pub(crate) mod database;
pub(crate) mod form;
pub(crate) mod git;
pub(crate) mod infra;
pub(crate) mod kind;

use std::fmt;

use database::{SqlOp, Statement};
use enumset::EnumSet;
use form::{Manner, Via};
use git::{GitChange, GitOp};
use infra::Apply;
use kind::Kind;
use serde::Serialize;

use super::limits::Limit;
use super::target::Target;

/// One thing that a step does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// What happens.
    #[serde(flatten)]
    pub act: Act,
    /// In what manner.
    pub manner: EnumSet<Manner>,
    /// Every way by which it was reached from the command line.
    pub via: EnumSet<Via>,
}

/// What happens, and to what.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "act", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Act {
    /// Nothing that outlasts the command.
    Nothing,
    /// Something happens to a path.
    #[non_exhaustive]
    File {
        /// What.
        op: FileOp,
        /// To which path.
        target: Target,
    },
    /// A git repository changes.
    Git(GitChange),
    /// A SQL statement runs.
    Sql(Statement),
    /// Terraform or OpenTofu applies a plan.
    Apply(Apply),
    /// Something happens to a resource that is not a file: in a cloud, a cluster, a registry or a data store.
    #[non_exhaustive]
    Resource {
        /// What.
        op: ResourceOp,
        /// Who holds it, as `aws s3` or `docker volume`.
        service: String,
        /// What the command names.
        name: String,
    },
    /// A host is reached, to read.
    #[non_exhaustive]
    Network {
        /// Its name, or the word that stands for it.
        host: String,
    },
    /// Packages are installed or removed.
    #[non_exhaustive]
    Install {
        /// Whether that reaches beyond the project.
        system: bool,
        /// The package manager and the packages.
        what: String,
    },
    /// A process is signalled.
    #[non_exhaustive]
    Signal {
        /// Whether this command line, or this session, started it.
        own: bool,
        /// How the command names it.
        process: String,
    },
    /// The machine's state changes: its services, accounts, schedules, mounts or power.
    #[non_exhaustive]
    System {
        /// What changes.
        what: String,
    },
    /// Privilege is raised.
    Privilege,
    /// Project code runs, and may do more than the other effects say.
    #[non_exhaustive]
    RunCode {
        /// The script, build or test.
        what: String,
    },
    /// The gate itself is operated.
    #[non_exhaustive]
    Gate {
        /// Whether this restores a backup, as opposed to changing what the gate allows or keeps.
        restores: bool,
        /// The subcommand.
        what: String,
    },
    /// An MCP tool is called.
    #[non_exhaustive]
    Mcp {
        /// Its name.
        name: String,
    },
    /// Something that could not be read.
    #[non_exhaustive]
    Unknown {
        /// Why.
        cause: Cause,
    },
}

/// What happens to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FileOp {
    /// It is read or listed.
    Read,
    /// It comes into being.
    Create,
    /// It is appended to or changed in part.
    Edit,
    /// Its content gives way to other content.
    Replace,
    /// It goes to another name and loses nothing. The new name has an effect of its own.
    Move,
    /// It is removed.
    Delete,
    /// Its mode, owner or attributes change.
    Chmod,
}

/// What happens to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ResourceOp {
    /// It is read.
    Read,
    /// It is created, changed, published or deployed.
    Change,
    /// It is removed.
    Destroy,
    /// Data or infrastructure goes, with no way back.
    Wipe,
}

/// Why something could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// A program, or a program and a subcommand, that is not known.
    Program(String),
    /// Code or a command that is decided at run time, or downloaded.
    Dynamic(String),
    /// Text that cannot be accounted for byte by byte.
    Syntax(String),
    /// A bound was hit.
    Limit(Limit),
}

impl Effect {
    /// The name by which a policy selects it.
    pub fn kind(&self) -> Kind {
        match &self.act {
            Act::Nothing => Kind::Nothing,
            Act::File { op, .. } => match op {
                FileOp::Read => Kind::Read,
                FileOp::Create => Kind::Create,
                FileOp::Edit => Kind::Edit,
                FileOp::Replace => Kind::Replace,
                FileOp::Move => Kind::Move,
                FileOp::Delete => Kind::Delete,
                FileOp::Chmod => Kind::Chmod,
            },
            Act::Git(change) => match change.op {
                GitOp::Local { .. } | GitOp::RemoveWorktree { .. } => Kind::GitLocal,
                GitOp::Discard { .. }
                | GitOp::DiscardInOther { .. }
                | GitOp::Clean { .. }
                | GitOp::DropStash { .. } => Kind::GitDiscard,
                GitOp::DeleteRefs { .. } => Kind::GitDeleteRef,
                GitOp::Rewrite { .. } => Kind::GitRewrite,
                GitOp::Prune => Kind::GitPrune,
                GitOp::Push(_) => Kind::Push,
            },
            Act::Sql(statement) => match statement.op {
                SqlOp::Read => Kind::SqlRead,
                SqlOp::Write | SqlOp::Upsert => Kind::SqlWrite,
                SqlOp::Update
                | SqlOp::Delete
                | SqlOp::Truncate
                | SqlOp::Alter
                | SqlOp::DropObject => Kind::SqlDelete,
                SqlOp::DropTable => Kind::SqlDrop,
                SqlOp::DropDatabase => self.kind_of_drop(statement),
            },
            Act::Apply(_) => Kind::RemoteChange,
            Act::Resource { op, .. } => match op {
                ResourceOp::Read => Kind::RemoteRead,
                ResourceOp::Change => Kind::RemoteChange,
                _ if self.manner.contains(Manner::Routine) => Kind::SqlDrop,
                _ if self.manner.contains(Manner::Dumped) => Kind::SqlDelete,
                ResourceOp::Destroy => Kind::RemoteDestroy,
                ResourceOp::Wipe => Kind::Wipe,
            },
            Act::Network { .. } => Kind::Network,
            Act::Install { system: false, .. } => Kind::Install,
            Act::Install { system: true, .. } => Kind::SystemInstall,
            Act::Signal { own: true, .. } => Kind::SignalOwn,
            Act::Signal { own: false, .. } => Kind::Signal,
            Act::System { .. } => Kind::System,
            Act::Privilege => Kind::Privilege,
            Act::RunCode { .. } => Kind::RunCode,
            Act::Gate { restores: false, .. } => Kind::OperateGate,
            Act::Gate { restores: true, .. } => Kind::Restore,
            Act::Mcp { .. } => Kind::Mcp,
            Act::Unknown { cause: Cause::Program(_) } => Kind::UnknownProgram,
            Act::Unknown { .. } => Kind::Unreadable,
        }
    }

    /// Dropping a database or a schema is a wipe only where there is no way back.
    fn kind_of_drop(&self, statement: &Statement) -> Kind {
        let is_dumped = self.manner.contains(Manner::Dumped);
        if self.manner.contains(Manner::Routine) {
            Kind::SqlDrop
        } else if is_dumped && statement.is_part_of_a_reset {
            Kind::SqlDelete
        } else if is_dumped || statement.drops_only_test_databases() {
            Kind::SqlDrop
        } else {
            Kind::Wipe
        }
    }

    /// The path that it touches.
    pub fn target(&self) -> Option<&Target> {
        match &self.act {
            Act::File { target, .. } => Some(target),
            _ => None,
        }
    }

    /// What it happens to, in a few words.
    pub fn subject(&self) -> String {
        match &self.act {
            Act::Nothing | Act::Privilege => String::new(),
            Act::File { target, .. } => target.to_string(),
            Act::Git(change) => change.op.to_string(),
            Act::Sql(statement) => statement.to_string(),
            Act::Apply(apply) => apply.to_string(),
            Act::Resource { service, name, .. } => {
                format!("{service} {name}").trim_end().to_owned()
            }
            Act::Network { host: what }
            | Act::Install { what, .. }
            | Act::Signal { process: what, .. }
            | Act::System { what }
            | Act::RunCode { what }
            | Act::Gate { what, .. }
            | Act::Mcp { name: what } => what.clone(),
            Act::Unknown { cause } => cause.to_string(),
        }
    }
}

/// One line, as `delete /proj/src (project, unsaved, recursive) via script`.
impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.kind(), self.subject()).trim_end())?;
        let mut notes = Vec::new();
        if let Some(target) = self.target() {
            notes.push(target.place.to_string());
            notes.extend(target.content.map(|content| content.to_string()));
        }
        notes.extend(self.manner.iter().map(|manner| manner.to_string()));
        if !notes.is_empty() {
            write!(f, " ({})", notes.join(", "))?;
        }
        // A wrapper such as `env` or `timeout` changes nothing that a reader cares about.
        let via: Vec<_> = (self.via - Via::Wrapper).iter().map(|via| via.to_string()).collect();
        if !via.is_empty() {
            write!(f, " via {}", via.join(", "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program(name) => write!(f, "`{name}`"),
            Self::Dynamic(what) | Self::Syntax(what) => f.write_str(what),
            Self::Limit(limit) => write!(f, "past {limit}"),
        }
    }
}
