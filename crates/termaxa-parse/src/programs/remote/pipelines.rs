//! Message brokers, data pipelines and the stores around them.

use super::verbs::BY_VERB;
use crate::programs::table::Does::{Nothing, RunsCode};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{CHANGES_REMOTE, DESTROYS, Program, READS_REMOTE, WIPES, program};

pub(super) const PROGRAMS: &[Program] = &[
    program("kafka-topics kafka-topics.sh", CHANGES_REMOTE)
        .options(&[("--delete", Instead(WIPES)), ("--list --describe", Instead(READS_REMOTE))]),
    program("kafka-consumer-groups kafka-consumer-groups.sh", CHANGES_REMOTE)
        .options(&[("--list --describe --dry-run", Instead(READS_REMOTE))]),
    program("kafka-console-consumer kafka-console-consumer.sh", READS_REMOTE),
    program("rabbitmqctl", CHANGES_REMOTE).valued("-n --node -p --vhost").subcommands(&[
        program(
            "status cluster_status list_queues list_exchanges list_bindings list_connections \
             list_consumers list_users list_vhosts",
            READS_REMOTE,
        ),
        program("purge_queue delete_queue", DESTROYS),
        program("reset force_reset delete_vhost", WIPES),
    ]),
    program("ceph promtool crictl", BY_VERB),
    program("rpk nats influx temporal airflow prefect dagster mlflow kaggle", BY_VERB),
    program("dbt", CHANGES_REMOTE).valued("--profiles-dir --project-dir -t --target").subcommands(
        &[program("compile parse deps debug ls list test docs clean show source", RunsCode)],
    ),
    program("hdfs hadoop", CHANGES_REMOTE).single_dash().options(&[
        ("-skipTrash -format -expunge", Instead(WIPES)),
        ("-rm -rmr", Instead(DESTROYS)),
        ("-ls -cat -du -df -count -stat -tail -report", Instead(READS_REMOTE)),
    ]),
    program("squeue sinfo sacct", Nothing),
    program("sbatch srun scancel", CHANGES_REMOTE),
];
