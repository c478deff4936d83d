//! The names by which a folder is known to hold a program's state, whose files make sense only together.

/// The folders in which version control other than git keeps its state.
pub const OTHER_VERSION_CONTROL: [&str; 7] =
    [".jj", ".hg", ".sl", ".svn", ".bzr", ".pijul", "_darcs"];

/// A folder that holds all of these is a bare git repository.
pub const BARE_REPOSITORY: [&str; 3] = ["HEAD", "objects", "refs"];

/// A folder that holds all the paths of one row is a server's data folder. The first is the most telling.
pub const DATA_FOLDERS: [&[&str]; 9] = [
    &["PG_VERSION", "global"],    // PostgreSQL
    &["ibdata1"],                 // MySQL and MariaDB
    &["aria_log_control"],        // MariaDB
    &["WiredTiger"],              // MongoDB
    &["CURRENT", "LOCK"],         // LevelDB and RocksDB
    &["data.mdb"],                // LMDB
    &["node.lock"],               // Elasticsearch and OpenSearch
    &["member/wal"],              // etcd
    &["appendonly.aof.manifest"], // Redis
];
