-- Leaves a database as it was when it was made. psql's \gexec runs each row of a query as a statement.
-- Objects from 16384 up are users' own. Those that belong to another object go with that one.

-- Event triggers come first, so that they do not fire on the rest.
SELECT format('DROP EVENT TRIGGER %I', evtname) FROM pg_event_trigger t
WHERE NOT EXISTS (SELECT FROM pg_depend WHERE classid = t.tableoid AND objid = t.oid AND deptype = 'e') \gexec

SELECT format('DROP EXTENSION IF EXISTS %I CASCADE', extname) FROM pg_extension
WHERE oid >= 16384 AND pg_has_role(extowner, 'USAGE') \gexec

WITH own(class, id) AS (
    SELECT classid, objid FROM pg_depend d JOIN pg_namespace n ON n.oid = d.refobjid
    WHERE refclassid = n.tableoid AND deptype = 'n' AND nspname !~ '^(pg_|information_schema)'
        AND classid NOT IN ('pg_extension'::regclass, 'pg_publication'::regclass)
    UNION SELECT tableoid, oid FROM pg_publication
    UNION SELECT tableoid, oid FROM pg_cast
    UNION SELECT tableoid, oid FROM pg_foreign_data_wrapper
    UNION SELECT tableoid, oid FROM pg_foreign_server
    UNION SELECT tableoid, oid FROM pg_language
    UNION SELECT tableoid, oid FROM pg_am)
SELECT format('DROP %s IF EXISTS %s CASCADE', replace(replace(type, '-', ' '), ' object', ''), identity)
FROM own, pg_identify_object(class, id, 0)
WHERE id >= 16384 AND NOT EXISTS (
    SELECT FROM pg_depend
    WHERE classid = class AND objid = id AND objsubid = 0 AND deptype IN ('a', 'e', 'i'))
ORDER BY id DESC \gexec

SELECT format('DROP SCHEMA %I CASCADE', nspname) FROM pg_namespace
WHERE nspname !~ '^(pg_|information_schema$|public$)' \gexec

SELECT 'CREATE SCHEMA public' WHERE to_regnamespace('public') IS NULL \gexec

SELECT format('SELECT lo_unlink(%s)', oid) FROM pg_largeobject_metadata \gexec

-- Default privileges would be added to those that the dump gives each object.
WITH defaults AS (
    SELECT defaclrole, defaclnamespace, defaclacl,
        format('ALTER DEFAULT PRIVILEGES FOR ROLE %s %s', defaclrole::regrole,
            CASE WHEN defaclnamespace <> 0 THEN 'IN SCHEMA ' || defaclnamespace::regnamespace END) AS start,
        CASE defaclobjtype WHEN 'r' THEN 'TABLES' WHEN 'S' THEN 'SEQUENCES' WHEN 'f' THEN 'FUNCTIONS'
            WHEN 'T' THEN 'TYPES' WHEN 'n' THEN 'SCHEMAS' ELSE 'LARGE OBJECTS' END AS kind
    FROM pg_default_acl),
steps(position, statement) AS (
    SELECT 1, format('%s REVOKE ALL ON %s FROM %s', start, kind,
        CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM defaults, aclexplode(defaclacl)
    UNION SELECT 2, format('%s GRANT ALL ON %s TO %s%s', start, kind, defaclrole::regrole,
        CASE WHEN kind IN ('FUNCTIONS', 'TYPES') THEN ', PUBLIC' END)
    FROM defaults WHERE defaclnamespace = 0)
SELECT statement FROM steps ORDER BY position \gexec

SELECT format('ALTER DATABASE %I RESET ALL', datname), format('COMMENT ON DATABASE %I IS NULL', datname)
FROM pg_database WHERE datname = current_database() AND pg_has_role(datdba, 'USAGE') \gexec

