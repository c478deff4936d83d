//! The operator's side of a supervised call: the same gate, on sites that were pinned at the start.

use std::io;
use std::path::Path;
use std::sync::Arc;

use termaxa_harness::supervisor::{Peer, Status, Supervisor};
use termaxa_harness::{Answer, Visit};

use crate::failure::Failure;
use crate::gate::{self, AgentSide, Outlook, Terms};
use crate::out::note;
use crate::site::Site;

/// A supervisor that listens, with the policies that it will keep to.
pub(crate) struct Post {
    supervisor: Supervisor,
    /// The first also takes the calls that are made outside all of them.
    sites: Vec<Site>,
}

impl Post {
    pub(crate) fn open(socket: &Path, sites: Vec<Site>, agents: Vec<u32>) -> Result<Self, Failure> {
        let sites: Vec<_> = sites.into_iter().map(Site::pinned).collect::<Result<_, _>>()?;
        let nothing = "there is no project to supervise. Run `termaxa init` in one, then name it.";
        let state = sites.first().ok_or_else(|| Failure::new(nothing))?.home()?.path().to_owned();
        let projects = sites.iter().filter_map(Site::root).map(Path::to_owned).collect();
        let supervisor = Supervisor::bind(socket, Status::new(agents, state, projects))?;
        Ok(Self { supervisor, sites })
    }

    pub(crate) fn serve(&self) -> ! {
        // A call that panics must end that call, and not the supervisor.
        std::panic::set_hook(Box::new(|panic| note!("[termaxa] a call was refused: {panic}")));
        self.supervisor.serve(&|visit, peer| self.answer(visit, peer))
    }

    fn answer(&self, visit: &Visit, mut peer: Peer) -> Answer {
        let innermost = |path: &Path| {
            let holds = |site: &&Site| site.root().is_some_and(|root| path.starts_with(root));
            self.sites.iter().filter(holds).max_by_key(|site| site.root())
        };
        let site = innermost(&visit.cwd).or_else(|| innermost(visit.project_dir.as_ref()?));
        let site = site.unwrap_or(&self.sites[0]);
        peer.introduce(&site.layout);
        gate::answer(&site.seen_through(Arc::new(peer), &visit.cwd), visit)
    }
}

impl AgentSide for Peer {
    fn account(&self) -> u32 {
        self.account()
    }

    fn preview(&self, terms: &Terms) -> io::Result<Outlook> {
        Ok(serde_json::from_str(&self.preview(serde_json::to_string(terms)?)?)?)
    }

    fn supply(&self, question: &[u8]) -> io::Result<Vec<u8>> {
        self.supply(question)
    }
}
