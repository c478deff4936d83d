//! The clients of services, whose methods are too many to list and are judged by their verb.

use super::machine::Machine;
use super::value::{Arguments, Value};
use crate::text::listed;
use crate::{ResourceOp, Word};

/// Libraries that reach something that others share.
const HOSTED: &str = "boto3 aws-sdk cloud google-cloud azure kubernetes stripe twilio slack_sdk \
    smtplib nodemailer sendgrid huggingface_hub github octokit firebase_admin firebase-admin \
    s3fs gcsfs wandb mlflow";
/// Libraries that reach a store that may be on this machine, and the usual names of their handles.
const STORES: &str = "docker dockerode redis ioredis pymongo mongodb mongoose elasticsearch supabase \
    pinecone qdrant_client chromadb weaviate knex sequelize prisma db";
const DESTROYING: &str = "delete del destroy drop purge prune terminate truncate remove rm";
const CHANGING: &str = "put create update modify patch replace upload send sendmail publish \
    invoke start stop reboot";

impl Machine<'_, '_> {
    /// Reports a call that no table knows, by every name on the way to it.
    pub(super) fn call_unlisted(&mut self, name: &str, arguments: &Arguments) {
        self.follow(name, arguments);
        let Some((receiver, method)) = name.rsplit_once('.') else { return };
        let client = |list| receiver.split(['.', '/', '@']).find(|part| listed(list, part));
        let (verb, noun) = split_verb(method);
        let is_local =
            ["listener", "client", "event"].iter().any(|word| noun.to_lowercase().contains(word));
        let is_forced_sync = method == "sync" && self.has_option(arguments, "force");
        let (op, service) = match (client(HOSTED), client(STORES)) {
            // The AWS SDK `send`s reads too, and names the operation in the command that it is given.
            _ if is_local || method == "send" && client("aws-sdk").is_some() => return,
            (Some(service), _) | (_, Some(service))
                if listed(DESTROYING, &verb) || is_forced_sync =>
            {
                (ResourceOp::Destroy, service)
            }
            (Some(service), _) if listed(CHANGING, &verb) && self.code.file.is_none() => {
                (ResourceOp::Change, service)
            }
            _ => return,
        };
        self.reader.resource(op, service, &[Word::new(method)]);
    }

    fn has_option(&self, arguments: &Arguments, name: &str) -> bool {
        let Value::Object(options) = arguments.at(0) else { return false };
        self.members(*options).get(name).is_some_and(|value| value.truth() != Some(false))
    }
}

/// The first word of `delete_bucket`, `deleteBucket` or `DeleteBucketCommand`, and the rest.
fn split_verb(method: &str) -> (String, &str) {
    let end = method.char_indices().skip(1).find(|(_, c)| !c.is_ascii_lowercase());
    let (verb, rest) = method.split_at(end.map_or(method.len(), |(at, _)| at));
    (verb.to_ascii_lowercase(), rest)
}
