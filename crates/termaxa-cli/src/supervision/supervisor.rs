//! The operator's side of a supervised call.

use std::path::Path;
use std::sync::Arc;

use termaxa_harness::supervisor::{RemoteClient, Server, Status};
use termaxa_harness::{Answer, GateRequest};

use crate::context::{Context, Remote};
use crate::failure::Failure;
use crate::gate;

/// A supervisor that listens, with the policies that it read at its start and will keep to.
pub struct Supervisor {
    server: Server,
    /// One for each project, and never empty. The first also takes calls from outside them all.
    contexts: Vec<Context>,
    /// Those, and the user's other projects, whose denies hold for a call that reaches into them.
    projects: Arc<[Context]>,
}

impl Supervisor {
    /// Listens at `socket` for this account and for the user ids in `agents`.
    pub fn bind(socket: &Path, contexts: Vec<Context>, agents: Vec<u32>) -> Result<Self, Failure> {
        let contexts: Vec<_> =
            contexts.into_iter().map(Context::pinned).collect::<Result<_, _>>()?;
        let Some(first) = contexts.first() else {
            return Err(Failure::usage(
                "there is no project to supervise",
                "Run `termaxa init` in one, then name it.",
            ));
        };
        let state = first.home()?.path().to_owned();
        let roots: Vec<_> = contexts.iter().filter_map(Context::root).map(Path::to_owned).collect();
        let mut projects = contexts.clone();
        for root in first.known_projects()?.iter().filter(|root| !roots.contains(root)) {
            projects.push(first.of_other(root));
        }
        projects.retain(|project| project.policy_path().is_some());
        let server = Server::bind(socket, Status::new(agents, state, roots))?;
        Ok(Self { server, contexts, projects: projects.into() })
    }

    /// Answers calls for as long as the process lives.
    pub fn serve(&self) -> ! {
        self.server.serve(&|request, client| self.answer(request, client))
    }

    fn answer(&self, request: &GateRequest, mut client: RemoteClient) -> Answer {
        let pinned = self.context_for(request);
        client.share_places(&pinned.layout);
        let for_other_projects = client.clone();
        let remote = Remote {
            user_id: client.user_id(),
            client: Arc::new(client),
            world_from: Arc::new(move |project| Box::new(for_other_projects.seen_from(project))),
            projects: Arc::clone(&self.projects),
        };
        gate::answer(&pinned.seen_through(remote, &request.cwd), request)
    }

    /// The project of the call's directory, or else the one that the agent started in.
    fn context_for(&self, request: &GateRequest) -> &Context {
        self.innermost_around(&request.cwd)
            .or_else(|| self.innermost_around(request.project_dir.as_deref()?))
            .unwrap_or(&self.contexts[0])
    }

    fn innermost_around(&self, path: &Path) -> Option<&Context> {
        self.contexts
            .iter()
            .filter(|context| context.root().is_some_and(|root| path.starts_with(root)))
            .max_by_key(|context| context.root())
    }
}
