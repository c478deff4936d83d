//! The policy in force: a project's file, with the user's beneath it and strangers' on top.

use std::sync::OnceLock;

use enumset::EnumSet;

use crate::{BackupFailure, Capability, Mode, PolicyError, PolicyFile, Preset, Rule, Unrecognised};

/// The files that decide together.
#[derive(Clone, Debug)]
pub struct Policy {
    pub(crate) main: PolicyFile,
    pub(crate) user: Option<PolicyFile>,
    pub(crate) strangers: Vec<PolicyFile>,
    pub(crate) is_recorded: bool,
    /// Why the real policy cannot be used.
    pub(crate) fault: Option<String>,
    starter: OnceLock<Option<PolicyFile>>,
}

impl Policy {
    /// A file that the user trusts.
    pub fn new(main: PolicyFile) -> Self {
        Self {
            main,
            user: None,
            strangers: Vec::new(),
            is_recorded: false,
            fault: None,
            starter: OnceLock::new(),
        }
    }

    /// The built-in starter.
    pub fn starter() -> Result<Self, PolicyError> {
        Preset::Standard.parse().map(Self::new)
    }

    /// What stands in for an invalid policy: it refuses everything but reads, and says why.
    pub fn invalid(error: &PolicyError) -> Self {
        Self { fault: Some(error.to_string()), ..Self::new(PolicyFile::default()) }
    }

    /// Notes that the user has recorded this very text, so that an allow may be explicit.
    #[must_use]
    pub fn recorded(self) -> Self {
        Self { is_recorded: true, ..self }
    }

    /// Adds the user's own policy. Its denies always hold, and its allows cover what no other rule matches.
    #[must_use]
    pub fn beneath(self, user: PolicyFile) -> Self {
        Self { user: Some(user), ..self }
    }

    /// Adds a policy that the user never accepted. It can only tighten.
    #[must_use]
    pub fn tightened_by(mut self, stranger: PolicyFile) -> Self {
        self.strangers.push(stranger);
        self
    }

    /// The trusted file, whose settings apply.
    pub fn settings(&self) -> &PolicyFile {
        &self.main
    }

    /// Why the real policy cannot be used, if it cannot.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// The webhook of the project, or else of the user.
    pub fn notify(&self) -> Option<&crate::Notify> {
        self.main.notify.as_ref().or_else(|| self.user.as_ref()?.notify.as_ref())
    }

    /// What the sandbox opens: the user's own grants, and the project's if that very text was accepted.
    pub fn sandbox(&self) -> crate::Sandbox {
        let mut all = crate::Sandbox::default();
        for file in self.user.iter().chain(self.is_recorded.then_some(&self.main)) {
            all.read.extend_from_slice(&file.sandbox.read);
            all.write.extend_from_slice(&file.sandbox.write);
        }
        all
    }

    /// The mode in force, given `TERMAXA_MODE` or the like. With no floor rule, nothing is only observed.
    pub fn mode(&self, wanted: Option<Mode>) -> Mode {
        if self.has_floor() { wanted.unwrap_or(self.main.mode) } else { Mode::Enforce }
    }

    /// Whether some rule would hold in observe mode.
    pub fn has_floor(&self) -> bool {
        self.files().flat_map(PolicyFile::rules).any(Rule::is_floor)
    }

    /// What is granted in capability mode: only what every file in that mode grants.
    pub fn capabilities(&self) -> Option<EnumSet<Capability>> {
        self.files()
            .filter_map(|file| file.permissions.granted())
            .reduce(|ours, theirs| ours & theirs)
    }

    /// The strictest setting of any file.
    pub fn unrecognised(&self) -> Unrecognised {
        self.files().map(|file| file.unrecognised).max().unwrap_or_default()
    }

    /// The strictest setting of any file.
    pub(crate) fn backup_failure(&self) -> BackupFailure {
        self.files().map(|file| file.backup_failure).max().unwrap_or_default()
    }

    /// Whether an unknown program passes once a person has approved it. Any file can switch this off.
    pub fn asks_once(&self) -> bool {
        self.files().all(|file| file.ask_once)
    }

    fn files(&self) -> impl Iterator<Item = &PolicyFile> {
        std::iter::once(&self.main).chain(&self.user).chain(&self.strangers)
    }

    pub(crate) fn starter_for_tools(&self) -> Option<&PolicyFile> {
        self.main
            .is_textual()
            .then(|| self.starter.get_or_init(|| Preset::Standard.parse().ok()).as_ref())?
    }
}
