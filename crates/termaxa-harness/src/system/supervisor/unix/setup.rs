//! What `termaxa init --supervised` prints.

use std::path::Path;

use termaxa_parse::Call;

use super::socket::ACCOUNT_LINKS;

/// Where the example units have the supervisor listen. The folder is the operator's.
const FOLDER: &str = if cfg!(target_os = "linux") { "/var/lib/termaxa" } else { "/var/db/termaxa" };
const MAKE_ACCOUNT: &str = if cfg!(target_os = "linux") {
    "sudo useradd --create-home --user-group agent\nsudo usermod --append --groups agent \"$USER\""
} else {
    "sudo sysadminctl -addUser agent\nsudo dseditgroup -o create agent\n\
     for member in agent \"$USER\"; do sudo dseditgroup -o edit -a \"$member\" agent; done"
};

/// A shell script for the operator to read, and then to run.
pub fn setup_script(project: &Path, binary: &Path) -> String {
    let project = shell_quoted(project);
    let binary = shell_quoted(binary);
    format!(
        "\
# Supervised mode. Nothing here has been run: read it, then run it as yourself.

# 1. An account for the agent, and a copy of the gate that it cannot replace.
{MAKE_ACCOUNT}
sudo install -m 755 {binary} /usr/local/bin/termaxa

# 2. The policy and the hooks. The project is shared, and they stay yours.
#    The agent must be able to reach this folder: /srv is a better place for it than your home.
cd {project}
/usr/local/bin/termaxa init
git config core.sharedRepository group
sudo chgrp -R agent . && chmod -R g+rwX . && find . -type d -exec chmod g+s {{}} +
chmod +t . && chmod -R g-w .termaxa
sudo -u agent -H git config --global --add safe.directory {project}

# 3. A place for the socket, and the link that makes every hook of that account consult it.
sudo install -d -m 755 -o \"$USER\" {FOLDER}
sudo install -d -m 755 {ACCOUNT_LINKS}
sudo ln -sfn {FOLDER}/supervise.sock \"{ACCOUNT_LINKS}/$(id -u agent)\"

# 4. The supervisor. examples/supervisor has units for systemd and launchd.
termaxa supervise --agent agent --socket {FOLDER}/supervise.sock {project} &

# 5. Check it from the agent's side, and start the agent there.
sudo -u agent -H termaxa doctor"
    )
}

fn shell_quoted(path: &Path) -> String {
    Call::argv(&[path]).to_string()
}
