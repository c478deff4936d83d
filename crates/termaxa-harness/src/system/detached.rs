//! Starts a program that outlives the hook.
//!
//! An agent waits until the hook's output is closed, so such a program must not hold that.

use std::io::{self, Write};
use std::path::Path;

/// Starts `program` with `input` on its stdin, and does not wait for it.
///
/// On Windows, an argument must have no double quote in it, and must not end with a backslash.
pub fn start(program: &Path, arguments: &[&str], input: &[u8]) -> io::Result<()> {
    spawn(program, arguments)?.write_all(input)
}

#[cfg(unix)]
fn spawn(program: &Path, arguments: &[&str]) -> io::Result<io::PipeWriter> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    let (reader, writer) = io::pipe()?;
    let mut child = Command::new(program)
        .args(arguments)
        .current_dir("/")
        .stdin(reader)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    // A supervisor lives on, and would otherwise collect zombies.
    _ = std::thread::Builder::new().spawn(move || child.wait());
    Ok(writer)
}

#[cfg(windows)]
use windows::spawn;

/// The standard library lets a child inherit every handle that the hook has inherited, the agent's
/// pipes among them. So this calls Windows itself, with a list of the one handle that the child gets.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library cannot limit what a child inherits")]
mod windows {
    use std::ffi::{OsStr, OsString};
    use std::os::windows::ffi::OsStrExt;
    use std::os::windows::io::{AsRawHandle, RawHandle};
    use std::path::Path;
    use std::ptr::{null, null_mut};
    use std::{env, io};

    use windows_sys::Win32::Foundation::{CloseHandle, HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CreateProcessW,
        DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT,
        InitializeProcThreadAttributeList, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROCESS_INFORMATION,
        STARTF_USESTDHANDLES, STARTUPINFOEXW, UpdateProcThreadAttribute,
    };

    pub(super) fn spawn(program: &Path, arguments: &[&str]) -> io::Result<io::PipeWriter> {
        let mut line = OsString::from("\"");
        line.push(program);
        line.push("\"");
        for argument in arguments {
            line.push(format!(" \"{argument}\""));
        }
        let (reader, writer) = io::pipe()?;
        // An agent may end the whole job that the hook is in, and not every job can be left.
        if create(&line, reader.as_raw_handle(), CREATE_BREAKAWAY_FROM_JOB).is_err() {
            create(&line, reader.as_raw_handle(), 0)?;
        }
        Ok(writer)
    }

    fn create(line: &OsStr, stdin: RawHandle, more_flags: u32) -> io::Result<()> {
        let flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | EXTENDED_STARTUPINFO_PRESENT;
        let mut line = wide(line);
        // A folder that a process is in cannot be deleted, so it must not be the project.
        let folder = wide(env::temp_dir().as_os_str());
        let inherited = [stdin];
        // A list of one attribute takes 48 bytes, and Windows checks that it fits.
        let mut room = [0_usize; 32];
        let mut room_size = size_of_val(&room);

        let mut startup = STARTUPINFOEXW::default();
        startup.StartupInfo.cb = size_of::<STARTUPINFOEXW>() as u32;
        startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
        startup.StartupInfo.hStdInput = stdin;
        startup.lpAttributeList = room.as_mut_ptr().cast();
        let mut child = PROCESS_INFORMATION::default();

        // SAFETY: every pointer is to a local that outlives the block, both texts end with a zero,
        // and the two handles that are closed are the new ones, which nothing else owns.
        unsafe {
            check(SetHandleInformation(stdin, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))?;
            check(InitializeProcThreadAttributeList(
                startup.lpAttributeList,
                1,
                0,
                &mut room_size,
            ))?;
            check(UpdateProcThreadAttribute(
                startup.lpAttributeList,
                0,
                PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize,
                inherited.as_ptr().cast(),
                size_of_val(&inherited),
                null_mut(),
                null(),
            ))?;
            let created = check(CreateProcessW(
                null(),
                line.as_mut_ptr(),
                null(),
                null(),
                true.into(),
                flags | more_flags,
                null(),
                folder.as_ptr(),
                (&raw const startup).cast(),
                &mut child,
            ));
            DeleteProcThreadAttributeList(startup.lpAttributeList);
            created?;
            CloseHandle(child.hThread);
            CloseHandle(child.hProcess);
        }
        Ok(())
    }

    fn wide(text: &OsStr) -> Vec<u16> {
        text.encode_wide().chain([0]).collect()
    }

    fn check(success: i32) -> io::Result<()> {
        if success == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}
