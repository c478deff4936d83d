//! Both ends of the socket, and how a machine is set up for them.

mod account;
mod calling;
mod error;
mod isolation;
mod messages;
mod remote_client;
mod server;
mod setup;
mod socket;
mod wire;

pub use account::{own_user_id, user_id};
pub use calling::{consult, status};
pub use error::SupervisorError;
pub use isolation::check_isolation;
pub use messages::Status;
pub use remote_client::RemoteClient;
pub use server::Server;
pub use setup::setup_script;
pub use socket::{SOCKET_VARIABLE, configured_socket, default_socket};
