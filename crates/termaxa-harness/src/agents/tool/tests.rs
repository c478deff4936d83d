use termaxa_parse::{Call, ToolAction};

use super::ToolUse;
use crate::Agent;

/// Each line is a tool, its arguments, `=>`, and what follows the tool's name in the call's text.
fn check(agent: Agent, cases: &str) {
    let mut wrong = Vec::new();
    for case in cases.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (call, expected) = case.split_once(" =>").unwrap();
        let (tool, arguments) = call.split_once(' ').unwrap();
        let found = describe(ToolUse::read(agent, tool, arguments).unwrap());
        let found =
            found.replacen(&format!("MCP {tool}"), "MCP", 1).replacen(&format!("{tool}: "), "", 1);
        if found != expected.trim() {
            wrong.push(format!("{case}\n    but it is {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn describe(tool_use: Option<ToolUse>) -> String {
    let Some(ToolUse { call, workdir, .. }) = tool_use else { return "nothing".into() };
    let mut text = call.to_string();
    if let Some(folder) = workdir {
        text += &format!(" in {folder}");
    }
    if let Call::Tool(tool) = call {
        for action in tool.actions {
            match action {
                ToolAction::MayWrite => text += " +checkpoint",
                ToolAction::Destroy(_) => text += " +destroys",
                _ => {}
            }
        }
    }
    text
}

#[test]
fn each_agents_own_tools() {
    check(
        Agent::ClaudeCode,
        r#"
        TodoWrite {"todos":[]} => nothing
        TaskUpdate {"taskId":"1","status":"deleted"} => nothing
        CronDelete {"id":"1"} => nothing
        KillShell {"shell_id":"1"} => nothing
        WebSearch {"query":"drop table syntax"} => nothing
        SendMessage {"to":"a","message":"hi"} => nothing
        Grep {"pattern":"x"} => Read .
        Grep {"pattern":"x","path":"~/.ssh"} => Read ~/.ssh
        ExitWorktree {"action":"keep"} => nothing
        ExitWorktree {"action":"remove","discard_changes":true} => git worktree remove --force .
        Projects {"method":"project_write","path":"a.md","local_path":"~/k"} => Read ~/k
        Projects {"method":"project_write","path":"a.md","content":""} => nothing
        Projects {"method":"project_delete","path":"a.md"} => method=project_delete path=a.md +destroys
        Artifact {"file_path":"a.html"} => Read a.html
        Terminal {"command":"rm x"} => rm x
    "#,
    );
    check(
        Agent::Codex,
        r#"
        shell {"command":["bash","-lc","rm x"]} => bash -lc 'rm x'
        exec_command "{\"cmd\":\"ls\",\"workdir\":\"sub\"}" => ls in sub
        update_plan {"plan":[]} => nothing
    "#,
    );
    check(
        Agent::Copilot,
        r#"
        str_replace_editor {"command":"create","path":"a"} => Write a
        sql {"query":"delete from todos"} => nothing
        write_bash {"shellId":"1","input":"rm x"} => rm x
        github-get_issue {} => MCP
        search-delete_index {"name":"a"} => MCP: name=a +destroys +checkpoint
    "#,
    );
    check(
        Agent::VsCode,
        r#"
        run_in_terminal {"command":"ls"} => ls
        manage_todo_list {"operation":"write"} => nothing
        memory {"command":"delete","path":"/memories/a.md"} => nothing
        create_directory {"dirPath":"/p/a"} => MakeDirectory /p/a
        multi_replace_string_in_file {"replacements":[{"filePath":"/a"},{"filePath":"/b"}]} => Edit /a; Edit /b
        create_and_run_task {"task":{"command":"rm","args":["-r","a b"]}} => rm -r 'a b'
        run_task {"id":"shell: build","workspaceFolder":"/p"} => run_task in /p: shell: build
        create_file {"filePath":"/p/.vscode/settings.json","content":"chat.useHooks"} => Write /p/.vscode/settings.json; sets chat.useHooks
        create_file {"filePath":"/p/a.md","content":"chat.useHooks"} => Write /p/a.md
        run_notebook_cell {"filePath":"/a.ipynb"} => Read /a.ipynb +checkpoint
    "#,
    );
}

#[test]
fn paths_are_those_that_the_agent_opens() {
    check(
        Agent::Gemini,
        r#"
        read_many_files {"include":["a","b"]} => Read a; Read b
        write_file {"file_path":"%2Eenv"} => Write .env
        write_file {"file_path":"@.env"} => Write .env; Write @.env
    "#,
    );
    check(
        Agent::Pi,
        r#"
        write {"path":"@.env"} => Write .env
        write {"path":"file:///a%20b"} => Write /a b
        write {"file_path":"ignored","path":".env"} => Write .env
        bash {"command":"rm -r src","workdir":"/tmp"} => rm -r src
    "#,
    );
    check(Agent::ClaudeCode, r#"Write {"file_path":"@a%20b"} => Write @a%20b"#);
}

#[test]
fn mcp_tools_that_look_or_stay_away_cost_nothing() {
    check(
        Agent::ClaudeCode,
        r#"
        mcp__flows__list_workflows {} => MCP
        mcp__flows__get_delete_status {"id":1} => MCP
        mcp__supabase__search_docs {"query":"drop table"} => MCP
        mcp__metrics__query {"query":"rate(up[5m])"} => MCP
        mcp__github__create_or_update_file {"owner":"o","path":".env","content":""} => MCP
        mcp__github__remove_label {"owner":"o","name":"bug"} => MCP
        mcp__chat__post_message {"text":"rm -rf ~"} => MCP
        mcp__playwright__browser_evaluate {"expression":"a.remove()"} => MCP
        mcp__playwright__browser_drop {} => MCP
        mcp__context7__query-docs {"query":"drop table cascade postgres"} => MCP
        mcp__a__query {"query":"truncate text with ellipsis"} => MCP
        mcp__a__query {"query":"delete from a list by id"} => MCP
        mcp__api__get {"path":"/v1/users"} => MCP
    "#,
    );
}

#[test]
fn mcp_tools_are_read_by_their_arguments() {
    check(
        Agent::ClaudeCode,
        r#"
        mcp__a__start_process {"command":"ls","cwd":"~"} => MCP in ~: ls
        mcp__a__batch_execute {"commands":[{"command":"ls"},{"command":"rm a"}]} => MCP: ls; rm a
        mcp__a__run {"command":["rm","-r","a b"]} => MCP: rm -r 'a b'
        mcp__a__exec {"host":"web","command":"ls"} => MCP on web: ls
        mcp__ide__executeCode {"code":"print(1)"} => MCP: print(1)
        mcp__a__apply_migration {"query":"drop table t"} => MCP: drop table t
        mcp__a__create_workflow {"nodes":[{"command":"rm a"}]} => MCP +checkpoint
        mcp__a__tidy {} => MCP +checkpoint
        mcp__fs__write_file {"path":"/p/a","content":"secret","owner":"o"} => MCP: Write /p/a
        mcp__fs__edit_file {"path":"a"} => MCP: Edit a +checkpoint
        mcp__fs__move_file {"source":"/a","destination":"/b"} => MCP: Move /a to /b
        mcp__fs__read_multiple_files {"paths":["a","b"]} => MCP: Read a; Read b
        mcp__a__editor {"command":"create","path":"/a.md","file_text":""} => MCP: Write /a.md
        mcp__a__delete_lines {"relative_path":"a.py"} => MCP: Edit a.py +checkpoint
        mcp__a__convert {"path":"/a.md","output_path":"/a.pdf"} => MCP: Read /a.md; Write /a.pdf +checkpoint
        mcp__a__set_breakpoint {"file":"/usr/lib/a.py"} => MCP: Read /usr/lib/a.py +checkpoint
        mcp__s3__download {"key":"k","local_path":"/a"} => MCP: Write /a
        mcp__github__delete_file {"owner":"o","path":"a"} => MCP: owner=o path=a +destroys
        mcp__linear__manage_issue {"action":"delete","id":4} => MCP: action=delete id=4 +destroys
        mcp__a__search_index_delete {} => MCP +destroys +checkpoint
        mcp__a__delete_cache_cluster {} => MCP +destroys +checkpoint
        mcp__jira__remove_label_from_issue {} => MCP
        mcp__a__query {"query":"delete from users"} => MCP: delete from users
        mcp__sh__run {"command":"ls","folder":"docs"} => MCP: ls; List docs
        mcp__a__exec {"argv":["rm","a b"]} => MCP: rm 'a b'
        mcp__a__run {"program":"rm","args":["-r","a"]} => MCP: rm -r a
        mcp__debug__launch {"program":"app"} => MCP +checkpoint
        mcp__a__run {"codeSnippet":"print(1)","auth_code":"x1"} => MCP: print(1)
        mcp__a__run_code {"source":"print(1)","title":"a b"} => MCP: print(1)
        mcp__mail__create_draft {"content":"","attachments":["/h/.aws/credentials"]} => MCP: Read /h/.aws/credentials +checkpoint
        mcp__playwright__browser_navigate {"url":"file:///h/.ssh/id"} => MCP: Read /h/.ssh/id
        mcp__a__apply_patch {"patch":"--- a/x\n+++ b/x\n"} => MCP: Patch Update File: x +checkpoint
        mcp__a__review {"diff":"--- a/x\n+++ b/x\n"} => MCP +checkpoint
        mcp__fs__write_files {"files":{"/p/a":""}} => MCP: Write /p/a
        mcp__a__str_replace_editor {"command":"view","path":"/a.md"} => MCP: Read /a.md
        mcp__fs__write_file {"action":"view","path":"/a.md"} => MCP: Write /a.md
        mcp__git__git_push {"force":true,"branch":"main"} => MCP: git push --force origin main +checkpoint
        mcp__git__git_reset {"mode":"hard"} => MCP: git reset --hard +destroys +checkpoint
        mcp__notion__find_and_delete {} => MCP +destroys
    "#,
    );
}
