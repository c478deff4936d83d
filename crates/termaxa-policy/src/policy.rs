//! The policy in force, which is several files.
//!
//! The main file is the project's or the starter, and its settings apply. The user's own file adds
//! rules that hold in every project. A file that nobody has accepted may have come with a clone or
//! from the agent, so it can only make the result stricter. So can an overlay.

use std::sync::OnceLock;

use enumset::EnumSet;
use termaxa_parse::Action;

use crate::{
    BackupFailure, Capability, Mode, Notify, PolicyError, PolicyFile, Preset, Rule, Sandbox,
    Unrecognised,
};

/// The files that decide together.
#[derive(Clone, Debug)]
pub struct Policy {
    pub(crate) main: PolicyFile,
    pub(crate) user: Option<PolicyFile>,
    pub(crate) untrusted: Vec<PolicyFile>,
    pub(crate) overlays: Vec<PolicyFile>,
    /// The mode that the user has chosen for themselves, in place of the files'.
    pub(crate) chosen_mode: Option<Mode>,
    /// Whether the user has accepted the main file.
    pub(crate) is_accepted: bool,
    /// Why the real policy cannot be used.
    pub(crate) fault: Option<String>,
    /// Parsed on demand, since few calls need it.
    starter: OnceLock<Option<PolicyFile>>,
}

impl Policy {
    /// A policy of one file, which is trusted in full: it can allow anything.
    pub fn new(main: PolicyFile) -> Self {
        Self {
            main,
            user: None,
            untrusted: Vec::new(),
            overlays: Vec::new(),
            chosen_mode: None,
            is_accepted: false,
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

    /// Notes that the user has accepted the main file, so that an allow may be explicit.
    #[must_use]
    pub fn accepted(self) -> Self {
        Self { is_accepted: true, ..self }
    }

    /// Adds the user's own policy. Its denies always hold, and its allows lift a preset's asks.
    #[must_use]
    pub fn with_user_policy(self, mut user: PolicyFile) -> Self {
        user.is_beneath_effect_rules = !self.main.is_textual();
        Self { user: Some(user), ..self }
    }

    /// This policy with another main file, beneath the same user's policy and overlays.
    #[must_use]
    pub fn with_main_file(mut self, main: PolicyFile) -> Self {
        self.main = main;
        match self.user.take() {
            Some(user) => self.with_user_policy(user),
            None => self,
        }
    }

    /// Adds a policy that the user never accepted. It can only tighten.
    #[must_use]
    pub fn tightened_by(mut self, file: PolicyFile) -> Self {
        self.untrusted.push(file);
        self
    }

    /// This policy for one run, with `preset` in place of the one that the main file builds on.
    #[must_use]
    pub fn on_preset(self, preset: Preset) -> Self {
        if self.fault.is_some() {
            return self;
        }
        match self.main.on_preset(preset) {
            Ok(main) => Self { main, chosen_mode: None, ..self },
            Err(error) => Self::invalid(&error),
        }
    }

    /// The main file, whose settings apply.
    pub fn settings(&self) -> &PolicyFile {
        &self.main
    }

    /// The user's own file, if there is one.
    pub fn user_file(&self) -> Option<&PolicyFile> {
        self.user.as_ref()
    }

    /// The files that nobody has accepted, which can only tighten.
    pub fn untrusted_files(&self) -> &[PolicyFile] {
        &self.untrusted
    }

    /// The administrator's overlay and the one that the environment names, if there are any.
    pub fn overlays(&self) -> &[PolicyFile] {
        &self.overlays
    }

    /// The mode that the user has chosen with `termaxa mode` or `init --global --observe`, if any.
    pub fn chosen_mode(&self) -> Option<Mode> {
        self.chosen_mode
    }

    /// Whether an overlay rules out observe mode.
    pub fn must_enforce(&self) -> bool {
        self.overlays.iter().any(|file| file.mode == Mode::Enforce)
    }

    /// Why the real policy cannot be used, if it cannot.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// The webhook of the project, or else of the user.
    pub fn notify(&self) -> Option<&Notify> {
        self.main.notify.as_ref().or_else(|| self.user.as_ref()?.notify.as_ref())
    }

    /// What the sandbox opens: the user's own grants, and the project's if they were accepted.
    pub fn sandbox(&self) -> Sandbox {
        let mut files = Vec::from_iter(&self.user);
        if self.is_accepted {
            files.push(&self.main);
        }
        let mut all = Sandbox::default();
        for file in files {
            all.read.extend_from_slice(&file.sandbox.read);
            all.write.extend_from_slice(&file.sandbox.write);
        }
        all
    }

    /// The mode in force, where `wanted` overrides the files. A policy with no floor rule is always
    /// enforced, because observing it would stop nothing at all.
    pub fn mode(&self, wanted: Option<Mode>) -> Mode {
        if !self.has_floor() || self.must_enforce() {
            return Mode::Enforce;
        }
        if let Some(mode) = wanted.or(self.chosen_mode) {
            return mode;
        }
        if self.untrusted.iter().any(|file| file.mode == Mode::Enforce) {
            return Mode::Enforce;
        }
        self.main.mode
    }

    /// Whether some rule would hold in observe mode. An untrusted file's do not count, or adding one
    /// would switch that mode on.
    pub fn has_floor(&self) -> bool {
        self.trusted_files().flat_map(PolicyFile::rules).any(Rule::is_floor)
    }

    /// What is granted in capability mode: only what every file in that mode grants, and no file
    /// revokes.
    pub fn capabilities(&self) -> Option<EnumSet<Capability>> {
        let grants = self.files().filter_map(|file| file.permissions.granted());
        let mut granted = grants.reduce(|ours, theirs| ours & theirs)?;
        for file in self.files() {
            granted -= file.permissions.revoked();
        }
        Some(granted)
    }

    /// What happens to a payload in no known dialect: the strictest setting of any file.
    pub fn unrecognised(&self) -> Unrecognised {
        self.files().map(|file| file.unrecognised).max().unwrap_or_default()
    }

    /// What happens when a backup fails: the strictest setting of any file that has one. An
    /// untrusted file cannot go below the default.
    pub fn backup_failure(&self) -> BackupFailure {
        let trusted = self.trusted_files().filter_map(|file| file.backup_failure).max();
        let untrusted = self.tightening_files().filter_map(|file| file.backup_failure);
        untrusted.fold(trusted.unwrap_or_default(), Ord::max)
    }

    /// Whether a person is ever asked. If not, what would be an ask is refused.
    pub(crate) fn ever_asks(&self) -> bool {
        self.capabilities().is_none() && self.main.default != Action::Deny
    }

    /// Whether an unknown program passes once a person has approved it. Any file can switch this off.
    pub fn asks_once(&self) -> bool {
        self.files().all(|file| file.ask_once)
    }

    fn files(&self) -> impl Iterator<Item = &PolicyFile> {
        self.trusted_files().chain(self.tightening_files())
    }

    fn tightening_files(&self) -> impl Iterator<Item = &PolicyFile> {
        self.untrusted.iter().chain(&self.overlays)
    }

    fn trusted_files(&self) -> impl Iterator<Item = &PolicyFile> {
        std::iter::once(&self.main).chain(&self.user)
    }

    /// The starter, if the main file has only text patterns, which cannot speak of file tools.
    pub(crate) fn starter_for_file_tools(&self) -> Option<&PolicyFile> {
        if !self.main.is_textual() {
            return None;
        }
        self.starter.get_or_init(|| Preset::Standard.parse().ok()).as_ref()
    }
}
