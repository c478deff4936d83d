//! What the name of a function says about a query that calls it.

use super::change::{Change, Finding};
use super::words::unquoted;
use crate::SqlOp;
use crate::text::listed;

/// Built-in functions that change something, though their names have none of [`CHANGING_VERBS`].
const CHANGING: &str = "setval nextval pg_terminate_backend pg_cancel_backend pg_reload_conf \
    pg_promote pg_switch_wal pg_file_write lo_unlink lo_export lo_import dblink dblink_exec \
    query_to_xml edit load_extension sys_exec xp_cmdshell";

/// A function with one of these words in its name is taken at that word.
const CHANGING_VERBS: &str = "drop delete truncate purge reset wipe clean cleanup clear remove \
    destroy create insert update exec execute unschedule";

/// Built-in functions with such a word, which only compute or look up a value.
const COMPUTING: &str = "array_insert array_remove array_remove_at json_array_insert json_insert \
    json_remove jsonb_delete jsonb_delete_path jsonb_insert jsonb_remove jsonb_array_insert \
    last_insert_id last_insert_rowid pg_current_wal_insert_lsn pg_stat_get_db_stat_reset_time";

/// Built-in functions that queries call all the time, which are not worth a question to the server.
/// Each is named in full, because a user's own function may start like any of them.
const COMMON: &str = "count sum avg min max coalesce nullif greatest least now lower upper length \
    char_length round abs floor ceil concat concat_ws left right replace split_part substr \
    string_agg bool_and bool_or date date_trunc date_part age to_char to_date to_timestamp to_json \
    to_jsonb to_regclass row_to_json row_number rank dense_rank lag lead unnest array \
    generate_series random md5 format format_type version current_database current_schema \
    current_user current_date current_timestamp current_setting regexp_replace percentile_cont \
    gen_random_uuid obj_description col_description trim_scale trim_array ifnull if group_concat \
    date_format database \
    array_agg array_append array_cat array_length array_position array_to_json array_to_string \
    json_agg json_array json_array_elements json_array_length json_arrayagg json_build_array \
    json_build_object json_contains json_each json_extract json_length json_object json_object_agg \
    json_object_keys json_set json_typeof json_unquote jsonb_agg jsonb_array_elements \
    jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each \
    jsonb_each_text jsonb_object_agg jsonb_object_keys jsonb_path_query jsonb_pretty jsonb_set \
    jsonb_typeof \
    pg_backend_pid pg_blocking_pids pg_column_size pg_database_size pg_get_constraintdef \
    pg_get_expr pg_get_functiondef pg_get_indexdef pg_get_serial_sequence pg_get_triggerdef \
    pg_get_userbyid pg_get_viewdef pg_indexes_size pg_is_in_recovery pg_relation_size \
    pg_size_pretty pg_sleep pg_table_size pg_total_relation_size pg_typeof";

/// What a call of the function with this full name may do. `None` is one that only computes.
pub(super) fn finding(full_name: &str) -> Option<Finding> {
    let full_name = full_name.to_ascii_lowercase();
    let (schema, name) = full_name.rsplit_once('.').unwrap_or(("", &full_name));
    let name = unquoted(name);
    let may_be_built_in = matches!(unquoted(schema), "" | "pg_catalog");
    if may_be_built_in && (listed(COMPUTING, name) || listed(COMMON, name)) {
        return None;
    }
    let has_verb = name.contains('_') && name.split('_').any(|word| listed(CHANGING_VERBS, word));
    if has_verb || listed(CHANGING, name) {
        return Some(Finding::Change(Change::new(SqlOp::Write, [format!("{name}()")])));
    }
    Some(Finding::Call(name.to_owned()))
}
