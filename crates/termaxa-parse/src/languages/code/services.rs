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
const STORES: &str = "docker dockerode redis ioredis pymongo mongodb mongoose elasticsearch \
    supabase pinecone qdrant_client chromadb weaviate knex sequelize prisma db";
/// Nouns for things in the program itself, as in `removeListener`.
const OWN_OBJECTS: [&str; 3] = ["listener", "client", "event"];
const DESTROYING: &str = "delete del destroy drop purge prune terminate truncate remove rm";
const CHANGING: &str = "put create update modify patch replace upload send sendmail publish \
    invoke start stop reboot";

impl Machine<'_, '_> {
    /// Reads a call that no table knows. `name` has every name on the way to the function.
    pub(super) fn call_unlisted(&mut self, name: &str, arguments: &Arguments) {
        self.follow(name, arguments);
        let Some((receiver, method)) = name.rsplit_once('.') else { return };
        self.save_by_name(method, arguments);
        let (verb, noun) = split_verb(method);
        let noun = noun.to_lowercase();
        if OWN_OBJECTS.iter().any(|object| noun.contains(object)) {
            return;
        }
        // The AWS SDK `send`s reads too, and names the operation in the command that it is given.
        if method == "send" && find_library(receiver, "aws-sdk").is_some() {
            return;
        }

        let hosted = find_library(receiver, HOSTED);
        // Sequelize's `sync({ force: true })` drops every table first.
        let is_forced_sync = method == "sync" && self.has_option(arguments, "force");
        if listed(DESTROYING, &verb) || is_forced_sync {
            if let Some(service) = hosted.or(find_library(receiver, STORES)) {
                self.reader.resource(ResourceOp::Destroy, service, &[Word::new(method)]);
            }
        } else if listed(CHANGING, &verb)
            && self.code.is_inline()
            && let Some(service) = hosted
        {
            self.reader.resource(ResourceOp::Change, service, &[Word::new(method)]);
        }
    }

    fn has_option(&self, arguments: &Arguments, name: &str) -> bool {
        let Value::Object(options) = arguments.at(0) else { return false };
        self.members(*options).get(name).is_some_and(Value::may_be_true)
    }
}

/// The first word of `delete_bucket`, `deleteBucket` or `DeleteBucketCommand`, and the rest.
fn split_verb(method: &str) -> (String, &str) {
    let end = method.char_indices().skip(1).find(|(_, c)| !c.is_ascii_lowercase());
    let (verb, rest) = method.split_at(end.map_or(method.len(), |(at, _)| at));
    (verb.to_ascii_lowercase(), rest)
}

/// The first of the names in `receiver` that is one of `libraries`.
fn find_library<'a>(receiver: &'a str, libraries: &str) -> Option<&'a str> {
    receiver.split(['.', '/', '@']).find(|name| listed(libraries, name))
}
