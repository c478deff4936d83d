//! `redis-cli`, and the clients that speak like it.

use crate::model::word::is_hole;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Cause, ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("redis-cli valkey-cli keydb-cli", Does::Grammar(client)),
    program("redis-server valkey-server mongod", Does::RunsCode),
];

const VALUED: &str = "-h -p -s -a -u -n -r -i -d -t --user --pass --pattern \
    --count --cacert --cert --key --sni --eval --rdb";
const READING: &str = "ping echo info get mget getrange strlen exists type ttl pttl keys scan \
    dbsize randomkey select auth hello time role lastsave monitor subscribe psubscribe pubsub hget \
    hmget hgetall hkeys hvals hlen hexists hscan lrange llen lindex lpos smembers scard sismember \
    sscan srandmember sinter sunion sdiff zrange zrevrange zrangebyscore zrevrangebyscore zcard \
    zcount zscore zrank zrevrank zscan xrange xrevrange xlen xinfo xread xpending getbit bitcount \
    pfcount geopos geodist object memory command dump latency quit exit multi exec save bgsave \
    json.get ft.search ft.info ft._list";
/// The subcommands that read, of `config`, `client`, `cluster` and their like.
const READING_SUBCOMMANDS: &str = "get list info nodes slots shards len whoami getname id exists";
const DESTROYING: &str =
    "del unlink getdel hdel srem zrem lrem ltrim xdel xtrim json.del ft.dropindex";

fn client(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, VALUED);
    for file in args.values("--rdb") {
        reader.write(file, None);
    }
    if args.has("--eval --cluster") {
        reader.resource(ResourceOp::Change, "redis", &args.operands);
    } else if args.operands.is_empty() {
        for line in reader.scope.stdin.text.clone().lines() {
            request(reader, &line.split_whitespace().map(Word::new).collect::<Vec<_>>());
        }
    } else {
        request(reader, &args.operands);
    }
}

fn request(reader: &mut Reader<'_>, words: &[Word]) {
    let Some(name) = words.first() else { return };
    let name = name.text().to_ascii_lowercase();
    let argument = words.get(1).map_or("", Word::text).to_ascii_lowercase();
    let op = match name.as_str() {
        "" => return,
        name if name.contains(is_hole) => {
            return reader
                .unknown(Cause::Dynamic("the Redis command is decided at run time".into()));
        }
        "flushall" | "flushdb" => ResourceOp::Wipe,
        "eval" if argument.contains("flushall") || argument.contains("flushdb") => ResourceOp::Wipe,
        name if listed(DESTROYING, name) => ResourceOp::Destroy,
        name if listed(READING, name) => ResourceOp::Read,
        name if listed("config client cluster slowlog acl module script function", name)
            && listed(READING_SUBCOMMANDS, &argument) =>
        {
            ResourceOp::Read
        }
        _ => ResourceOp::Change,
    };
    // The name is shown and recorded, so it leaves out a key's value and the password after `AUTH`.
    let shown_words = match op {
        ResourceOp::Destroy => words.len(),
        ResourceOp::Read => 1,
        _ => words.len().min(2),
    };
    reader.resource(op, "redis", &words[..shown_words]);
}
